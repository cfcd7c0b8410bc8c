/* paths.h: where a daemon without configuration keeps its socket and store. */
#ifndef PH_COMMON_PATHS_H
#define PH_COMMON_PATHS_H

/* Each returns a string to free(), or NULL if the user has no home directory. */

/* $PROFHUB_SOCKET, else $XDG_RUNTIME_DIR/profhub.sock, else beside the default store. */
char *ph_default_socket(void);

/* profhub/profhub.db under $XDG_DATA_HOME or ~/.local/share. */
char *ph_default_database(void);

#endif
