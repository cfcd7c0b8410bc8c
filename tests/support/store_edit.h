/* store_edit.h: changing a stopped store without damaging it, such as to make its rows older. */
#ifndef TESTS_SUPPORT_STORE_EDIT_H
#define TESTS_SUPPORT_STORE_EDIT_H

/* Runs statements, and keeps the checksums of the rows right. */
void store_edit(const char *path, const char *sql);

#endif
