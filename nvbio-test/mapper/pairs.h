/* The mapper suite's tests of the rules for pairs. */
#pragma once
#include "nvbio-test/test.h"

void follows_every_pair_rule(test_run *t);
void reports_every_pair_outcome(test_run *t);
void prefers_a_concordant_pair(test_run *t);
void adds_clips_to_the_fragment(test_run *t);
void rescues_a_mate_with_no_seed(test_run *t);
