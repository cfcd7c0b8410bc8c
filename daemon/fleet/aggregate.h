/* aggregate.h: an aggregator's round: fetch, commit, acknowledge, and look after the stream. */
#ifndef PROFHUBD_FLEET_AGGREGATE_H
#define PROFHUBD_FLEET_AGGREGATE_H

/* The body of the thread. Takes the fleet. */
void aggregate_until_stopped(void *argument);

#endif
