#include "cli/loader/loader.h"

#include "cli/args/command.h"
#include "cli/output/message.h"

#include <dlfcn.h>
#include <stdlib.h>

ph_any_function ph_load_function(const char *soname, const char *name)
{
    void *library = dlopen(soname, RTLD_LAZY);
    void *function = library ? dlsym(library, name) : NULL;
    if (function)
        return (ph_any_function)function;
    const char *cause = dlerror();
    ph_complaints_divert(NULL);
    ph_complain("this command needs the library %s; install it (%s)", soname, cause);
    ph_stdout_flush();
    /* Other threads may be running. */
    quick_exit(PH_EXIT_FAILED);
}
