// Waits on descriptors, and whether they are for new work.
//
// A thread that serves a client waits for the next request with the client's socket in its set. When it waits with a
// set that cannot bring work, and that socket is still open, it is in the middle of a request: a database session that
// waits for a row lock until a signal comes, say.
#pragma once

#include "offcpu/classify.h"

namespace causal::offcpu {

/// A read or write.
Wait wait_on(DescriptorKind kind);

// Each of these may move `post`.
Wait wait_in_poll(const BlockedCall& call, StackId stack, WaitProbe& probe, ListeningPost& post);
Wait wait_in_select(const BlockedCall& call, StackId stack, WaitProbe& probe, ListeningPost& post);
Wait wait_in_epoll(const BlockedCall& call, StackId stack, WaitProbe& probe, ListeningPost& post);

Wait wait_in_ring(const BlockedCall& call, WaitProbe& probe);

}  // namespace causal::offcpu
