/* imports.h: the functions that the sample loader asks ThinLTO to import into a module.
 * docs/reference/promotion-and-imports.md has the rules, and what they take for granted. */
#ifndef PH_PREDICT_IMPORTS_H
#define PH_PREDICT_IMPORTS_H

#include "model/merge.h"

typedef enum {
    PH_BY_TOTAL,
    PH_BY_HEAD_ESTIMATE,
    PH_BY_TARGET_COUNT,
    PH_BY_PREINLINER
} ph_import_basis;

typedef struct {
    uint32_t name;
    uint32_t importer;      /* the name of the defined function that asks for it */
    uint64_t count;         /* the largest number that was held against the threshold */
    ph_import_basis ground; /* which number that is */
} ph_import;

typedef PH_ARRAY(ph_import) ph_import_list;

/* `defined` has the name ids of the module's functions. The result has an item for each import and
 * importer. Those of one import are together, larger count first, and the imports are in the order
 * of that count and then of their GUIDs. Even after PH_ENOMEM the caller frees out->items. */
ph_status ph_imports_find(const ph_profile *profile, const ph_id_list *defined,
                          uint64_t hot_threshold, ph_import_list *out, ph_error *err);

#endif
