/* nvBowtie's options: a line of words between spaces, then a file for `--config input`. */
#include "fuzz/fuzz.h"
#include "nvbio/job.h"

enum { MAX_WORDS = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    /* With no slash, no file outside this folder can be named. */
    for (size_t i = 0; i < size; i++) text[i] = (char)(data[i] == '/' ? '_' : data[i]);
    char *newline = memchr(text, '\n', size), *config = newline ? newline + 1 : text + size;
    fuzz_file(config, (size_t)(text + size - config));
    if (newline) *newline = '\0';

    char *words[MAX_WORDS + 1] = {"nvBowtie"};
    int count = 1;
    for (char *rest = text; rest && count < MAX_WORDS;) words[count++] = strdup(strsep(&rest, " "));
    nvb_job *job = NULL;
    nvb_error err = {""};
    REQUIRE(nvb_job_create(NVB_JOB_ALIGN, &job, NULL) == NVB_OK);
    fuzz_explained(nvb_job_parse(job, count, words, &err), &err);
    nvb_job_free(job);
    while (count > 1) free(words[--count]);
    free(text);
    return 0;
}
