/* Both ways to count a rescue's votes, against comparing the letters. */
#include "nvbio/mapper/votes.h"

#include "nvbio-test/align/naive_align.h"

static uint32_t naive_votes(const naive_genome *genome, const char *read, uint64_t diagonal) {
    uint32_t votes = 0;
    for (uint32_t row = 0, run = 0; read[row]; row++) {
        const char letter = naive_letter_at(genome, diagonal + row);
        run = read[row] == (letter == 'N' ? 'A' : letter) ? run + 1 : 0;
        votes += run >= NVB_VOTING_BASES;
    }
    return votes;
}

static void counts_votes(test_run *t) {
    enum { CONTIG = 3000, TRIES = 90 };
    static const char *const alphabets[] = {"ACGT", "AC", "AAAAAAAAAAAC"};
    uint32_t looked_up = 0, all_votes = 0;
    for (uint32_t i = 0; i < TRIES; i++) {
        const char *contig = test_random_text(t, alphabets[i % 3], CONTIG);
        const naive_genome naive = naive_lay_out(t, &(naive_reference){&contig, 1});
        const nvb_genome_view genome = upload_genome(t, &naive);
        const uint32_t length =
            i % 10 ? 1 + (uint32_t)test_random(t, 200) : NVB_MAX_LISTED_KMERS - 1 + i / 30;
        const uint32_t tiles = i % 4 ? 1 + (uint32_t)test_random(t, 8) : NVB_TILES_PER_LOOKUP;
        const uint64_t start = test_random(t, 200);
        char *letters = test_format(t, "%.*s", (int)length, contig + start);
        for (uint32_t k = 0; k < length / 20; k++) letters[test_random(t, length)] = "ACGTN"[k % 5];
        const naive_string read = {letters, test_random_text(t, "I", length)};
        const nvb_strands set = upload_strings(t, &read, 1);
        const nvb_string string = nvb_string_at(&set, 0);
        const uint64_t first =
            naive.contigs[0].begin + start - test_random(t, (uint64_t)tiles * NVB_TILE);

        uint32_t counted[NVB_TILES_PER_LOOKUP * NVB_TILE] = {0}, found[NVB_COUNT_OF(counted)];
        const bool has_found = nvb_look_up_votes(&genome, &string, first, tiles, found);
        looked_up += has_found;
        for (uint32_t d = 0; d < tiles * NVB_TILE; d++) {
            if (d % NVB_TILE == 0) nvb_count_votes(&genome, &string, first + d, counted + d);
            const uint32_t votes = naive_votes(&naive, letters, first + d);
            CHECK_EQUAL(t, counted[d], votes);
            if (has_found) CHECK_EQUAL(t, found[d], votes);
            all_votes += votes;
        }
    }
    CHECK(t, all_votes > 0 && looked_up > TRIES / 4 && looked_up < TRIES);
}

static const test_case CASES[] = {{"counts a rescue's votes", counts_votes, HOST_ONLY}};
TEST_SUITE(mapper_votes_suite, "mapper", CASES);
