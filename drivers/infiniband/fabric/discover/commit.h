/* SPDX-License-Identifier: GPL-2.0 */
/* A commit is derived from the graph, compared with what was known, and then published. */
#ifndef IBF_COMMIT_H
#define IBF_COMMIT_H

#include "model/event.h"
#include "model/topology.h"

enum ibf_commit_kind {
	IBF_COMMIT_FIRST,	/* there is nothing to compare with */
	IBF_COMMIT_WHOLE,
	IBF_COMMIT_PARTIAL,
	IBF_COMMIT_OFFLINE,	/* all is unknown, and history stands still */
};

/**
 * struct ibf_commit - what goes into a commit, and what comes out
 * @kind: in
 * @now: in; the monotonic clock
 * @unix_s: in; the time to show
 * @news: out
 * @changed: out; some view differs
 */
struct ibf_commit {
	enum ibf_commit_kind kind;
	ktime_t now;
	time64_t unix_s;

	struct ibf_news news;
	bool changed;
};

/* Did a whole sweep lead to it? */
static inline bool ibf_commit_is_whole(const struct ibf_commit *commit)
{
	return commit->kind == IBF_COMMIT_FIRST || commit->kind == IBF_COMMIT_WHOLE;
}

#endif
