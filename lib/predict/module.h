/* module.h: what a profile can tell of a module, given the functions that it defines. */
#ifndef PH_PREDICT_MODULE_H
#define PH_PREDICT_MODULE_H

#include "model/merge.h"

typedef struct {
    uint32_t name;
    bool calls_itself; /* directly */
} ph_definition;

typedef struct {
    uint32_t caller; /* a position in `definitions` */
    uint32_t callee; /* a name; PH_NONE if there are several, which makes the call indirect */
    ph_location location;
} ph_module_site;

typedef struct {
    PH_ARRAY(ph_definition) definitions; /* by GUID */
    uint32_t *position;                  /* by name id: where in `definitions`, or PH_NONE */
    ph_id_list top_down;                 /* positions, callers before their callees */
    PH_ARRAY(ph_module_site) sites;
} ph_module;

/* `names` are ids, in any order and with any repeats. False when out of memory. Either way the
 * caller ends with ph_module_clear(). */
bool ph_module_init(ph_module *module, const ph_profile *profile, const ph_id_list *names);
void ph_module_clear(ph_module *module);

/* Whether any instances of the defined function `caller` have different callees there. */
bool ph_module_call_is_indirect(const ph_module *module, uint32_t caller, ph_location location);

#endif
