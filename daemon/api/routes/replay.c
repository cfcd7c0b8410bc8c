/* replay.c: inline-replay remarks for clang. */
#include "predict/replay.h"
#include "daemon/api/build_file.h"

static void answer(query *q)
{
    ph_summary summary;
    if (!query_summary(q, &summary))
        return;
    put_count(q->reply, "hot_threshold", summary.hot_threshold);
    if (ph_profile_flags(q->profile) & PH_CONTEXTS)
        query_warn(q, "clang's sample loader crashes if it replays a call that has no context: "
                      "give it a profile exported with --layout nested, or use the cgscc flag");
    build_file_sender sender;
    build_file_sender_init(&sender, q);
    query_check(q,
                ph_replay_write(q->profile, summary.hot_threshold, &sender.file, query_error(q)));
}

const endpoint replay_endpoint = {LANE_EXPORT, .answer = answer, .needs = WITH_ALL_CONVERSIONS};
