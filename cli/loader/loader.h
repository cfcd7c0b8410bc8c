/* loader.h: libraries that are loaded at their first call, since most commands never call them.
 *
 * Each other file of this folder defines the functions that profhub calls in one library, and
 * passes the calls on. Only profhub is linked with these files. A function that they lack still
 * works, but makes every command load its library, which the test suite "startup" notices. */
#ifndef PH_CLI_LOADER_LOADER_H
#define PH_CLI_LOADER_LOADER_H

#include <stdatomic.h>

typedef void (*ph_any_function)(void);

/* Ends the program with a message if the library or the function is missing. Any thread may call.
 */
ph_any_function ph_load_function(const char *soname, const char *name);

/* Declares `real` as the library's function `name`. The build defines SONAME for each file. */
#define PH_FIND_REAL(name)                                                                         \
    static _Atomic ph_any_function found;                                                          \
    if (!found)                                                                                    \
        found = ph_load_function(SONAME, #name);                                                   \
    __typeof__(name) *real = (__typeof__(name) *)found

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their parentheses. */
#define PH_FORWARD(type, name, parameters, arguments)                                              \
    type name parameters                                                                           \
    {                                                                                              \
        PH_FIND_REAL(name);                                                                        \
        return real arguments;                                                                     \
    }

#define PH_FORWARD_VOID(name, parameters, arguments)                                               \
    void name parameters                                                                           \
    {                                                                                              \
        PH_FIND_REAL(name);                                                                        \
        real arguments;                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
