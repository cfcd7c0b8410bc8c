#include "cli/output/names.h"

#include "cli/memory.h"
#include "proto/demangle.h"

char *ph_readable_name(const char *spelled)
{
    return ph_must(ph_demangle_subject(spelled));
}
