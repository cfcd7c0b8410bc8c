/* records.h: addresses as the records of a profile, so that whatever stores, adds, weighs or
 * forwards samples does the same for them.
 *
 * A record holds the traces of one kind that go to 64 KiB of one binary. Its name says which, and
 * starts with a prefix that no pushed function may have. Its total estimates what the conversion
 * will give: counts times bytes, or 0 for converted traces. Such records have no kind of profile,
 * and must not reach an answer. */
#ifndef PH_ADDRESSES_RECORDS_H
#define PH_ADDRESSES_RECORDS_H

#include "addresses/addresses.h"
#include "model/names.h"

#include <profhub/profile.h>

#define PH_ADDRESS_PREFIX "<addresses> "

static inline bool ph_is_address_name(const ph_name *name)
{
    return name->text && *name->text == '<' &&
           strncmp(name->text, PH_ADDRESS_PREFIX, strlen(PH_ADDRESS_PREFIX)) == 0;
}

bool ph_has_address_names(const ph_names *names);

typedef struct {
    ph_trace_kind kind;
    uint64_t first_address;
    char build_id[PH_MAX_BUILD_ID_DIGITS + 1];
    const char *binary; /* its file name, which points into the record's name */
} ph_address_page;

/* False for any other name. */
bool ph_address_name_parse(const ph_name *name, ph_address_page *out);

/* Adds records for sorted addresses. Fails only with PH_ENOMEM, after which the profile may only be
 * freed. */
ph_status ph_addresses_to_records(const ph_addresses *addresses, ph_profile *profile);

/* Adds what the profile's address records hold, and passes over its other records. */
ph_status ph_addresses_from_records(const ph_profile *profile, ph_addresses *addresses);

/* The taken branches that the profile's records of PH_TRACES stand for. */
uint64_t ph_address_records_branches(const ph_profile *profile);

#endif
