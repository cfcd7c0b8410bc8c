/* identity.h: whether a function that was found in the new tree still has its symbol. A mangled
 * symbol holds more than the name: parameter types, scopes, and the number of a lambda. */
#ifndef PH_SOURCE_IDENTITY_H
#define PH_SOURCE_IDENTITY_H

#include "source/locate.h"

/* Whether the symbol is mangled, and the function's signature or scopes are not as they were. */
bool ph_symbol_may_differ(ph_locator *locator, const ph_old_function *function, const char *symbol,
                          ph_function_place place);

/* Also a closure of Rust, or a function literal of Go. */
bool ph_is_lambda(const char *symbol, const char *name);

/* False unless the lambda has the same lambdas before it as it had, in the same function. */
bool ph_lambda_keeps_number(ph_locator *locator, const ph_old_function *lambda,
                            ph_function_place place);

/* Whether an Itanium or Rust v0 symbol has the type of any lambda in it. */
bool ph_symbol_has_lambda_type(const char *symbol);

/* Whether that may be the type of this lambda, as in a template that was instantiated for it. */
bool ph_symbol_may_use_lambda(const char *symbol, const char *lambda);

#endif
