/* browser_test.c: the web page and a flame graph's file in Chromium, which tests/browser/
 * drives. */
#include "base/array.h"
#include "support/annotated.h"
#include "support/lines.h"
#include "support/sanitizers.h"
#include "support/web.h"

#include <criterion/criterion.h>

#define SCRIPT "<script>alert(1)</script>&\""
#define FIVE_TIMES(text) text text text text text
#define LONG_NAME FIVE_TIMES(FIVE_TIMES("longlonglonglong"))

static const char older[] = "main:1000:9007199254740993\n"
                            " 1: 900\n";

static const char newer[] = "main:6100:7\n"
                            " 1: 100\n"
                            " 2: 2000 " SCRIPT ":1200 " LONG_NAME ":800\n"
                            " 3: _ZN6shapes4areaEi:4000\n"
                            "  1: 4000\n" SCRIPT ":5000:1200\n"
                            " 65501: 5000\n" LONG_NAME ":3000:800\n"
                            " 1: 3000\n";

SKIP_SUITE(browser, under_sanitizers, "slow, and the time is spent in Chromium");

Test(browser, walks_through_every_view)
{
    require_tool("chromium");
    require_tool("python3");
    test_daemon *daemon = daemon_start_with_tcp("");
    daemon_push(daemon, "app?build=v1&time=3h", older);
    daemon_push(daemon, "app?build=v2", newer);
    expect_count(daemon_try_push(daemon, "app", blob_of("main:1:1\n 1: many\n"), NULL).status, 400);

    const char *flame_file = temp_path("flame.svg");
    cli_ok(daemon, "flame", "app", "-o", flame_file);

    process *web = web_start(daemon, NULL);
    run_ok(ARGS("python3", "-B", source_path("tests/browser/walk.py"), web_link(web, 0),
                daemon_url(daemon), QUERY_TOKEN, temp_dir(), flame_file));
    expect_text(file_read(temp_path("app.txt")).data, daemon_text(daemon, "app?build=v1"));
    web_stop(web);
    daemon_stop(daemon);
}

/* In pairs that differ in a template argument, in a parameter, and only in their symbols. */
static const char alike[] =
    "_ZN3art3JNIILb1EE12NewStringUTFEP7_JNIEnvPKcS5_:6000:1\n 1: 1000\n"
    "_ZN3art3JNIILb0EE12NewStringUTFEP7_JNIEnvPKcS5_:5000:1\n 1: 1000\n"
    "_ZN6shapes8RegistryINS_9AllocatorEE3addERKNS_6CircleE:4000:1\n 1: 1000\n"
    "_ZN6shapes8RegistryINS_9AllocatorEE3addERKNS_6SquareE:3000:1\n 1: 1000\n"
    "_ZN5ShapeD0Ev:2000:1\n 1: 1000\n"
    "_ZN5ShapeD2Ev:1000:1\n 1: 1000\n";

/* A tenth of its samples are in inlinees that are too narrow to draw. */
static const char *file_with_merged_frame(const test_daemon *daemon)
{
    line_writer *text = lines_open();
    lines_print(text, "main:6000:1\n 1: 1\nother:3000:1\n 1: 1\nrest:1000:1\n");
    for (size_t i = 1; i <= 1000; i++)
        lines_print(text, " %zu: f%zu:1\n  1: 1\n", i, i);
    const char *file = temp_path("flame.svg");
    cli_ok(daemon, "flame", temp_text("narrow.txt", lines_take(text)), "--search", "main", "-o",
           file);
    return file;
}

Test(browser, searches_whole_profiles_and_tells_names_apart)
{
    static const char *const files[][2] = {
        {"go", "pprof/go-compile-default.pgo"},
        {"libart", "android/libart_arm.afdo"},
        {"keystore", "android/keystore2.afdo"},
        {"libbinder?build=old", "android/libbinder/2023-10-11.afdo"},
        {"libbinder?build=new", "android/libbinder/2024-03-10.afdo"}};
    require_tool("chromium");
    require_tool("python3");
    require_corpus();
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < PH_LENGTH(files); i++)
        daemon_push_blob(daemon, files[i][0], file_read(corpus_path(files[i][1])));
    daemon_push(daemon, "alike", alike);
    expect_count(daemon_try_push(daemon, "alike", blob_of("f:1:1\n 1: many\n"), NULL).status, 400);

    process *web = web_start(daemon, NULL);
    run_ok(ARGS("python3", "-B", source_path("tests/browser/search.py"), web_link(web, 0),
                "GcVisitedArenaPool::GcVisitedArenaPool", file_with_merged_frame(daemon)));
    web_stop(web);
    daemon_stop(daemon);
}

Test(browser, shows_the_annotated_source)
{
    require_tool("chromium");
    require_tool("python3");
    test_daemon *daemon = daemon_start(NULL);
    process *with_source = web_start(daemon, ARGS("--source", annotated_start(daemon)));
    process *without = web_start(daemon, NULL);
    daemon_push(daemon, "app?build=v1", "elsewhere:5:1\n 1: 5\n");
    run_ok(ARGS("python3", "-B", source_path("tests/browser/source.py"), web_link(with_source, 0),
                web_link(without, 0)));
    web_stop(with_source);
    web_stop(without);
    daemon_stop(daemon);
}
