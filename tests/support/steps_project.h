// A project whose kernel has steps, scratch and a padded input, in C and in OpenCL.
#pragma once

#include "support/test_project.h"

namespace tutti::test {

/// `row_sums` adds up each of the 8 rows of `in`, whose 12 columns are followed by PAD more. Its first step leaves
/// PARTS sums for each row in scratch, and its second adds those. FAULT plants a mistake: with 1 it leaves some scratch
/// unwritten, and with 2 it writes past the scratch. The reference is plain C that takes no scratch.
void makeStepsProject(TestProject& project);

} // namespace tutti::test
