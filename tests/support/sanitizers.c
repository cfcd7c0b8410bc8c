#include "support/sanitizers.h"

#include <criterion/criterion.h>
#include <string.h>

bool is_sanitized(void)
{
    return strlen(SANITIZERS) > 0;
}

void skip_under_sanitizers(const char *reason)
{
    if (is_sanitized())
        cr_skip_test("%s", reason);
}

void skip_under_tsan(const char *reason)
{
    if (strstr(SANITIZERS, "thread"))
        cr_skip_test("%s", reason);
}
