/* signals.h: a signal that ends a collection ends its tool and removes its directory. */
#ifndef PH_CLI_COLLECT_SIGNALS_H
#define PH_CLI_COLLECT_SIGNALS_H

/* Both are called while the scratch directory is open. */
void ph_signals_catch(void);
void ph_signals_release(void);

#endif
