/* forward.h: the outbox's round: seal what is due, and publish what is sealed. On an aggregator
 * the outbox holds only commands. */
#ifndef PROFHUBD_FLEET_FORWARD_H
#define PROFHUBD_FLEET_FORWARD_H

/* The body of the thread. Takes the fleet. */
void forward_until_stopped(void *argument);

#endif
