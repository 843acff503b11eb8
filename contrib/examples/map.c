/* map INDEX READ...: says where each read lies. INDEX is a prefix, or a FASTA file. */
#include <inttypes.h>
#include <nvbio/mapper.h>
#include <stdio.h>

static void print(void *index, const nvb_mapping *m) {
    const nvb_contig_info contig = nvb_index_contig(index, m->contig);
    if (m->flags & 4)
        puts("unaligned");
    else
        printf("%s:%" PRIu64 " %c score %d, MAPQ %u\n", contig.name, m->position + 1,
               m->flags & 16 ? '-' : '+', m->score, m->mapq);
}

int main(int argc, char **argv) {
    nvb_device *device = NULL;
    nvb_stream *stream = NULL;
    nvb_index *index = NULL;
    nvb_mapper *mapper = NULL;
    nvb_error err = {"usage: map INDEX READ..."};
    bool failed = argc < 3 || nvb_device_open(NVB_DEVICE_AUTO, 0, &device, &err) ||
                  nvb_stream_create(device, 0, &stream, &err) ||
                  nvb_index_from_files(stream, argv[1], NULL, &index, &err) ||
                  nvb_mapper_open(stream, index, NULL, &mapper, &err);
    for (int i = 2; i < argc && !failed; i++) { /* Real work passes many reads in one call. */
        const nvb_sequenced_read read = {.letters = argv[i]};
        failed = nvb_map_reads(stream, mapper, &read, 1, false, print, index, &err);
    }
    if (failed) fprintf(stderr, "%s\n", err.message);
    nvb_mapper_free(mapper);
    nvb_index_free(index);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return failed;
}
