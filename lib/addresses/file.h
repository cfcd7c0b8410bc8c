/* file.h: the address file, which docs/reference/address-format.md describes. */
#ifndef PH_ADDRESSES_FILE_H
#define PH_ADDRESSES_FILE_H

#include "addresses/addresses.h"
#include "base/bytes.h"

#include <profhub/profile.h>

bool ph_is_address_file(const void *data, size_t size);

/* Fills empty addresses, sorted; clear them whatever this returns. *converted is the profile that
 * the file carries, or is empty. With one, the traces are PH_CONVERTED_TRACES. */
ph_status ph_address_file_read(ph_cursor file, ph_addresses *out, ph_cursor *converted,
                               ph_error *err);

/* Takes sorted addresses, and writes their PH_TRACES and PH_HITS. `converted` is the bytes of the
 * profile that was made of them, or is empty; with one, the hits are left out. */
void ph_address_file_put(ph_buffer *out, const ph_addresses *addresses, ph_cursor converted);

#endif
