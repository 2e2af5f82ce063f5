// Proposes a project for a Triton kernel. A Python helper reads the file, and the draft is tried here.
#pragma once

#include "tune/init/proposal.h"

namespace tutti {

Proposal proposeForTriton(const ProposalRequest& request, const RunControl& control);

} // namespace tutti
