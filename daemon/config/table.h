/* table.h: every setting of profhubd, in the order of the reference. */
#ifndef PROFHUBD_CONFIG_TABLE_H
#define PROFHUBD_CONFIG_TABLE_H

#include "daemon/config/setting.h"

/* A row without a name ends it. */
extern const setting setting_table[];

#endif
