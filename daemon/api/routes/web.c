/* web.c: the files of the web page. */
#include "base/array.h"
#include "base/error.h"
#include "daemon/api/endpoint.h"

/* CMake writes web_files.inc, with a WEB_FILE() for each file. */
#define WEB_FILE(name, text) extern const unsigned char(text)[];
#include "web_files.inc"
#undef WEB_FILE

static const struct {
    const char *name;
    const unsigned char *text;
} files[] = {
#define WEB_FILE(name, text) {name, text},
#include "web_files.inc"
};

static const char *type_of(const char *name)
{
    const char *suffix = strchrnul(name, '.');
    return strcmp(suffix, ".html") == 0  ? "text/html; charset=utf-8"
           : strcmp(suffix, ".css") == 0 ? "text/css; charset=utf-8"
           : strcmp(suffix, ".svg") == 0 ? "image/svg+xml"
                                         : "text/javascript; charset=utf-8";
}

static void handle(api_call *call)
{
    request *req = call->req;
    const char *name = req->item ? req->item : "index.html";
    for (size_t i = 0; i < PH_LENGTH(files); i++) {
        if (strcmp(files[i].name, name) == 0) {
            req->reply = must_have(strdup((const char *)files[i].text));
            req->reply_type = type_of(name);
            return;
        }
    }
    fail(&req->why, FAIL_UNKNOWN_ROUTE, "the web page has no file '%s'", PH_SHOW(name));
}

const endpoint web_page_endpoint = {LANE_LOOP, .handle = handle};
const endpoint web_file_endpoint = {LANE_LOOP, .handle = handle};
