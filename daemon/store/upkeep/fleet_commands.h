/* fleet_commands.h: the retractions, drops, pins, source maps and binaries that travel, in the
 * writer's transaction.
 *
 * Replicas end equal in whatever order they get commands and fragments: a fragment counts unless a
 * tombstone covers it, and the latest change of a pin holds. */
#ifndef PROFHUBD_STORE_UPKEEP_FLEET_COMMANDS_H
#define PROFHUBD_STORE_UPKEEP_FLEET_COMMANDS_H

#include "daemon/store/store.h"
#include "proto/fleet_command.h"

/* Makes the command set the pin, or with NULL clear it, later than any change known here. */
void command_change_pin(database *db, ph_fleet_command *command, const char *build, int64_t now_ms);

/* Before a window is removed: adds the ids of those of its fragments that the command's drop, if
 * it has one, leaves out by their times, and of their copies. */
void command_cover_window(database *db, ph_fleet_command *command, int64_t window);

/* For a command that has been carried out here: remembers it, and puts it into the outbox. */
void store_send_command(store *self, const ph_fleet_command *command, int64_t now);

/* For one from the stream. Fragments that cannot be taken out of their window, as that is sealed or
 * damaged, are listed in `unremoved`, which damage.h reports. */
void store_apply_command(store *self, const ph_fleet_command *command, int64_t now);

/* Deletes some of what commands before that time have left. False if there is nothing. */
bool store_forget_commands(store *self, int64_t before);

#endif
