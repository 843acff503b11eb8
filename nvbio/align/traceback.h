/* From a filled band's trace to an alignment. */
#pragma once
#include "nvbio/align/band_cells.h"

NVB_HD void nvb_shift_gaps_left(const nvb_genome_view *genome, const nvb_string *string,
                                const nvb_alignment *a, uint32_t *cigar) {
    uint64_t position = a->begin;
    uint32_t row = a->clip_left;
    for (uint32_t e = 0; e < a->cigar_count; e++) {
        const uint32_t operation = nvb_edit_operation(cigar[e]), length = nvb_edit_length(cigar[e]);
        while (operation != NVB_EDIT_MATCH && nvb_edit_operation(cigar[e - 1]) == NVB_EDIT_MATCH &&
               nvb_edit_operation(cigar[e + 1]) == NVB_EDIT_MATCH &&
               nvb_edit_length(cigar[e - 1]) > 1) {
            const uint32_t before = nvb_string_base(string, row - 1);
            const uint32_t last = operation == NVB_EDIT_INSERT
                                      ? nvb_string_base(string, row + length - 1)
                                      : nvb_genome_base(genome, position + length - 1);
            if (before == NVB_N || before != last ||
                before != nvb_genome_base(genome, position - 1))
                break;
            cigar[e - 1] -= nvb_cigar_op(0, 1);
            cigar[e + 1] += nvb_cigar_op(0, 1);
            row--;
            position--;
        }
        if (operation != NVB_EDIT_DELETE) row += length;
        if (operation != NVB_EDIT_INSERT) position += length;
    }
}

/* Writes the alignment of band `b`, whose CIGAR grows backwards from the end of its room. */
NVB_HD void nvb_trace_back(const nvb_band_batch *batch, uint32_t b, nvb_trace trace) {
    const nvb_band *band = &batch->bands[b];
    const nvb_string string = nvb_string_at(&batch->problem.strings, band->string);
    const nvb_band_end end = batch->ends[b];
    uint32_t *const cigar_end = batch->cigar + batch->room_offsets[b + 1], *cigar = cigar_end;

    uint32_t rows = end.row + 1, column = end.column, op = nvb_cigar_op(NVB_EDIT_MATCH, 0);
    for (uint32_t step = NVB_FROM_DIAGONAL; step != NVB_FROM_NOTHING;) {
        const uint32_t operation = nvb_operation_of(step);
        if (operation != nvb_edit_operation(op)) {
            *--cigar = op;
            op = nvb_cigar_op(operation, 0);
        }
        op += nvb_cigar_op(0, 1);
        rows -= operation != NVB_EDIT_DELETE;
        column += (uint32_t)(operation == NVB_EDIT_INSERT) - (operation == NVB_EDIT_DELETE);
        if (rows == 0) break;
        step = nvb_next_step(step, nvb_trace_at(trace, rows - 1, column));
    }
    *--cigar = op;

    nvb_alignment *a = &batch->alignments[b];
    a->begin = band->diagonal + rows + column;
    a->span = (end.row + end.column + 1) - (rows + column);
    a->score = end.score;
    a->cigar_count = (uint32_t)(cigar_end - cigar);
    a->cigar = a->cigar_count > 1 ? cigar : NULL;
    a->clip_left = (uint16_t)rows;
    a->clip_right = (uint16_t)(string.length - 1 - end.row);
    nvb_shift_gaps_left(&batch->problem.genome, &string, a, cigar);
}
