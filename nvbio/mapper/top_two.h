/* Finds the best and the second-best of many scores. The highest lot wins a tie, then the lowest
 * entry, so the result does not depend on how a team shared them. */
#pragma once
#include "nvbio/align/scoring.h"
#include "nvbio/device/warp.h"

typedef struct {
    int32_t best, second;
    uint32_t lot, entry;
} nvb_contest;

NVB_HD nvb_contest nvb_open_contest(void) {
    const nvb_contest contest = {NVB_NO_SCORE, NVB_NO_SCORE, 0, UINT32_MAX};
    return contest;
}

/* Entries must come in rising order. Returns whether this one takes the lead. */
NVB_HD bool nvb_enter(nvb_contest *contest, int32_t score, uint32_t lot, uint32_t entry) {
    const bool leads = score > contest->best || (score == contest->best && lot > contest->lot);
    contest->second = NVB_MAX(contest->second, NVB_MIN(contest->best, score));
    if (leads) {
        contest->best = score;
        contest->lot = lot;
        contest->entry = entry;
    }
    return leads;
}

/* Joins the contests of a team's members. */
NVB_HD nvb_contest nvb_close_contest(nvb_contest own) {
    nvb_contest all;
    all.best = nvb_team_max_signed(own.best);
    all.lot = nvb_team_max(own.best == all.best ? own.lot : 0);
    all.entry = nvb_team_min(own.best == all.best && own.lot == all.lot ? own.entry : UINT32_MAX);
    all.second = nvb_team_max_signed(own.entry == all.entry ? own.second : own.best);
    return all;
}
