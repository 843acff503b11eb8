#include "nvbio/strings/alphabet.h"

#include <string.h>

typedef struct {
    const char *name, *letters;
    const char *vague; /* Letters that read as `anything`. */
    char anything;
} alphabet_spec;

static const alphabet_spec ALPHABETS[] = {
    [NVB_DNA] = {"DNA", "ACGT", "", 0},
    [NVB_RNA] = {"RNA", "ACGU", "", 0},
    [NVB_DNA_N] = {"DNA with N", "ACGTN", "MRSVWYHKDB", 'N'},
    [NVB_IUPAC] = {"IUPAC", "=ACMGRSVTWYHKDBN", "", 0},
    [NVB_PROTEIN] = {"protein", "ARNDCQEGHILKMFPSTWYVBZX*", "JOU", 'X'},
    [NVB_ASCII] = {"ASCII", NULL, "", 0},
};

bool nvb_is_alphabet(nvb_alphabet alphabet) { return (unsigned)alphabet < NVB_COUNT_OF(ALPHABETS); }

const char *nvb_alphabet_name(nvb_alphabet alphabet) { return ALPHABETS[alphabet].name; }

uint32_t nvb_alphabet_size(nvb_alphabet alphabet) {
    if (!nvb_is_alphabet(alphabet)) return 0;
    return alphabet == NVB_ASCII ? 256 : (uint32_t)strlen(ALPHABETS[alphabet].letters);
}

int nvb_symbol_of(nvb_alphabet alphabet, char letter) {
    if (alphabet == NVB_ASCII) return (unsigned char)letter;
    if (!nvb_is_alphabet(alphabet) || letter == '\0') return -1;
    const alphabet_spec *spec = &ALPHABETS[alphabet];
    if (letter >= 'a' && letter <= 'z') letter += 'A' - 'a';
    if (alphabet != NVB_PROTEIN && (letter == 'T' || letter == 'U'))
        letter = alphabet == NVB_RNA ? 'U' : 'T';
    const char *found =
        strchr(spec->letters, strchr(spec->vague, letter) ? spec->anything : letter);
    return found ? (int)(found - spec->letters) : -1;
}

char nvb_letter_for(nvb_alphabet alphabet, uint32_t symbol) {
    if (symbol >= nvb_alphabet_size(alphabet)) return '?';
    return alphabet == NVB_ASCII ? (char)symbol : ALPHABETS[alphabet].letters[symbol];
}

char nvb_complement_letter(char letter) {
    static const char from[] = "ACGTUMRSVWYHKDB", to[] = "TGCAAKYSBWRDMHV";
    const char *found = strchr(from, letter);
    return found ? to[found - from] : letter;
}
