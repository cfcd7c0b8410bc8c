/* reference_test.c: the generated pages on the commands and on the HTTP API. */
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static void expect_up_to_date(const char *page, const char *const *generator)
{
    cr_expect(strcmp(file_read(source_path(page)).data, run_ok(generator).out) == 0,
              "%s is out of date; run ./dev docs", page);
}

Test(reference, the_pages_are_up_to_date)
{
    expect_up_to_date("docs/reference/commands.md", ARGS(DESCRIBE_COMMANDS));
    expect_up_to_date("docs/reference/http.md",
                      ARGS(DESCRIBE_ROUTES, source_path("proto/openapi.yaml")));
}

Test(reference, the_curl_example_works)
{
    require_tool("curl");
    const char *start = strstr(file_read(source_path("docs/reference/http.md")).data, "```sh\n");
    cr_assert_not_null(start);
    start += strlen("```sh\n");
    const char *script = blob_copy(start, strcspn(start, "`")).data;

    test_daemon *daemon = daemon_start(NULL);
    temp_text("app.prof", "main:30:1\n 1: 30\n");
    const char *replies =
        run_ok(ARGS("env", "-C", temp_dir(), "no_proxy=*",
                    format("PROFHUB_SOCKET=%s", daemon->socket), "sh", "-ec", script))
            .out;
    expect_contains(replies, "\"build\":\"v1\"");
    expect_contains(replies, "\"context\":\"main\"");
    daemon_stop(daemon);
}
