/* pids.h: the processes that --pid names. */
#ifndef PH_CLI_COLLECT_PIDS_H
#define PH_CLI_COLLECT_PIDS_H

/* `given` is ids with commas between, or else a file of ids, such as a cgroup.procs. Returns those
 * that are running, with commas between, to free(); or reports why there are none. */
char *ph_pids_find(const char *given);

#endif
