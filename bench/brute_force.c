/* brute_force BASES <SAM: grades the records of -a against every alignment that there is.
 *
 * BASES is a file of ACGT on one line. The reads are single, have no N, and were aligned end to end
 * with Bowtie 2's default scores and --ignore-quals. It prints how many distinct alignments exist,
 * how many of them the records find, and how many records are false or repeat another. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 101, COLUMNS = 20001, MISMATCH = 6, OPEN = 5, EXTEND = 3, BARRIER = 4, NONE = -9999 };
enum { BEST, DELETING, INSERTING, STATES };

/* Cell [i][j] ends with read base i against reference base j, both from 1. */
typedef struct {
    char read[ROWS];
    short scores[ROWS][COLUMNS][STATES];
    int owners[ROWS][COLUMNS]; /* The alignment that sets those bases together, from 1. */
    bool is_reported[ROWS][COLUMNS];
} strand;

static strand strands[2];
static char reference[COLUMNS];
static int rows, columns, least, alignments, found, faults;
static bool is_found[1 << 20];

static int larger(int a, int b) { return a > b ? a : b; }
static int column_score(const strand *s, int i, int j) {
    return s->read[i - 1] == reference[j - 1] ? 0 : -MISMATCH;
}

static void fill(strand *s) {
    for (int i = 0; i <= rows; i++) {
        const bool allows_gaps = i > BARRIER && i + BARRIER <= rows;
        for (int j = 0; j <= columns; j++) {
            short *cell = s->scores[i][j];
            s->owners[i][j] = s->is_reported[i][j] = 0;
            cell[BEST] = i ? NONE : 0;
            cell[DELETING] = cell[INSERTING] = NONE;
            if (i == 0 || j == 0) continue;
            const short *left = s->scores[i][j - 1], *above = s->scores[i - 1][j];
            if (allows_gaps) {
                cell[DELETING] = (short)(larger(left[DELETING], left[BEST] - OPEN) - EXTEND);
                cell[INSERTING] = (short)(larger(above[INSERTING], above[BEST] - OPEN) - EXTEND);
            }
            cell[BEST] = (short)larger(s->scores[i - 1][j - 1][BEST] + column_score(s, i, j),
                                       larger(cell[DELETING], cell[INSERTING]));
        }
    }
}

/* Follows the path that ends in column j. Returns the first owner met, and gives the rest `owner`.
 */
static int walk(strand *s, int j, int owner) {
    int met = 0;
    for (int i = rows, state = BEST; i > 0;) {
        const short *cell = s->scores[i][j];
        if (state != BEST) {
            state == DELETING ? j-- : i--;
            if (s->scores[i][j][state] - EXTEND != cell[state]) state = BEST;
        } else if (cell[BEST] != s->scores[i - 1][j - 1][BEST] + column_score(s, i, j)) {
            state = cell[BEST] == cell[DELETING] ? DELETING : INSERTING;
        } else {
            if (!met) met = s->owners[i][j];
            if (!s->owners[i][j]) s->owners[i][j] = owner;
            i--, j--;
        }
    }
    return met;
}

/* From the best down. Two paths that set any two bases together are one alignment. */
static void search(const char *letters, bool is_reversed) {
    rows = (int)strlen(letters);
    least = -(6 * (rows + 1) / 10);
    for (int i = 0; i < rows; i++) {
        strands[is_reversed].read[i] = letters[i];
        strands[!is_reversed].read[rows - 1 - i] = "TGCA"[strcspn("ACGT", (char[]){letters[i], 0})];
    }
    for (strand *s = strands; s < strands + 2; s++) {
        fill(s);
        for (int score = 0; score >= least; score--) {
            for (int j = 1; j <= columns; j++) {
                if (s->scores[rows][j][BEST] != score) continue;
                const int met = walk(s, j, 0);
                walk(s, j, met ? met : ++alignments);
            }
        }
    }
}

static void grade(strand *s, int j, char *cigar, int claimed) {
    int i = 1, score = 0, owner = 0;
    bool repeats = false;
    for (; *cigar; cigar++) {
        int length = (int)strtol(cigar, &cigar, 10);
        if (*cigar != 'M') score -= OPEN + EXTEND * length;
        if (*cigar != 'M') *(*cigar == 'I' ? &i : &j) += length;
        for (; *cigar == 'M' && length > 0; length--, i++, j++) {
            score += column_score(s, i, j);
            if (!owner) owner = s->owners[i][j];
            repeats |= s->is_reported[i][j];
            s->is_reported[i][j] = true;
        }
    }
    faults += repeats || i != rows + 1 || score != claimed || score < least;
    found += owner && !is_found[owner];
    is_found[owner] = true;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || fscanf(file, "%20000[ACGT]", reference) != 1) return EXIT_FAILURE;
    columns = (int)strlen(reference);
    fclose(file);
    for (char line[1000], *fields[12]; fgets(line, sizeof line, stdin);) {
        if (*line == '@') continue;
        for (int f = 0; f < 12; f++) fields[f] = strtok(f ? NULL : line, "\t");
        const int flags = atoi(fields[1]);
        if (strlen(fields[9]) >= ROWS) return EXIT_FAILURE;
        if (!(flags & 256)) search(fields[9], flags & 16);
        if (!(flags & 4))
            grade(&strands[(flags & 16) != 0], atoi(fields[3]), fields[5],
                  atoi(fields[11] + strlen("AS:i:")));
    }
    printf("%d %d %d\n", alignments, found, faults);
    return EXIT_SUCCESS;
}
