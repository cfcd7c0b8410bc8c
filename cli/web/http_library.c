#include "cli/web/http_library.h"

#include "cli/output/message.h"

#include <dlfcn.h>

ph_http_library mhd;

static void *find(void *library, const char *name, bool *complete)
{
    void *function = *complete ? dlsym(library, name) : NULL;
    *complete = function != NULL;
    return function;
}

bool ph_http_library_load(void)
{
    void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);
    bool complete = library != NULL;
#define FIND(name) mhd.name = (__typeof__(mhd.name))find(library, "MHD_" #name, &complete);
    PH_HTTP_FUNCTIONS(FIND)
    if (!complete)
        ph_complain("serving the page needs libmicrohttpd: %s", dlerror());
    return complete;
}
