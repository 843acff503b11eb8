/* search INDEX KMER...: a user's own kernel finds k-mers in an index. It runs on
 * a GPU if there is one, else on the CPU. */
#include <cinttypes>
#include <cstdio>
#include <vector>

#include <nvbio/search.h>

struct match {
    uint64_t count, contig, offset; /* The last two are those of the leftmost. */
};

__host__ __device__ match find(const nvb_fm_view &fm, const nvb_genome_view &genome,
                               nvb_text kmer) {
    const nvb_rows rows = nvb_fm_search(&fm, kmer.d_words, kmer.begin, kmer.begin + kmer.length);
    uint64_t count = 0, leftmost = UINT64_MAX;
    for (uint64_t row = rows.begin; row < rows.end; row++) {
        const uint64_t position =
            nvb_position_of(&genome, nvb_fm_locate(&fm, row), uint32_t(kmer.length));
        if (position == 0) continue; /* It spans two contigs, or an N. */
        count++;
        leftmost = NVB_MIN(leftmost, position);
    }
    if (count == 0) return {};
    const uint32_t contig = nvb_find_run(&genome, leftmost, false)->contig;
    return {count, contig, leftmost - genome.contigs[contig].begin};
}

__global__ void find_kernel(nvb_fm_view fm, nvb_genome_view genome, nvb_strings kmers, match *out) {
    const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < kmers.count) out[i] = find(fm, genome, nvb_strings_at(&kmers, i));
}

static bool find_all(nvb_stream *stream, const nvb_index *index, const nvb_strings &kmers,
                     match *d_out, nvb_error *err) {
    const nvb_fm_view &fm = *nvb_index_fm(index);
    const nvb_genome_view &genome = *nvb_index_genome(index);
    if (!nvb_device_is_card(nvb_stream_device(stream))) {
        for (uint64_t i = 0; i < kmers.count; i++)
            d_out[i] = find(fm, genome, nvb_strings_at(&kmers, i));
        return true;
    }
    find_kernel<<<unsigned(kmers.count / 128 + 1), 128>>>(fm, genome, kmers, d_out);
    const cudaError_t launched = cudaGetLastError(),
                      result = launched ? launched : cudaDeviceSynchronize();
    snprintf(err->message, sizeof err->message, "%s", cudaGetErrorString(result));
    return result == cudaSuccess;
}

int main(int argc, char **argv) {
    nvb_device *device = nullptr;
    nvb_stream *stream = nullptr;
    nvb_index *index = nullptr;
    nvb_owned_strings kmers = {};
    nvb_buffer results = {};
    nvb_error err = {"usage: search INDEX KMER..."};
    std::vector<match> found(argc < 3 ? 0 : argc - 2);
    const size_t bytes = found.size() * sizeof(match);
    const bool failed =
        found.empty() || nvb_device_open(NVB_DEVICE_AUTO, 0, &device, &err) ||
        nvb_stream_create(device, 0, &stream, &err) ||
        nvb_index_from_files(stream, argv[1], nullptr, &index, &err) ||
        nvb_strings_upload(stream, NVB_DNA, argv + 2, nullptr, found.size(), &kmers, &err) ||
        nvb_buffer_alloc(device, bytes, &results, &err) ||
        !find_all(stream, index, kmers.view, static_cast<match *>(results.data), &err) ||
        nvb_stream_copy(stream, found.data(), results.data, bytes, &err);
    for (size_t i = 0; i < found.size() && !failed; i++) {
        printf("%s: %" PRIu64 " found", argv[2 + i], found[i].count);
        if (found[i].count)
            printf(", first at %s:%" PRIu64, nvb_index_contig(index, found[i].contig).name,
                   found[i].offset + 1);
        puts("");
    }
    if (failed) fprintf(stderr, "%s\n", err.message);
    nvb_buffer_free(&results);
    nvb_owned_strings_free(&kmers);
    nvb_index_free(index);
    nvb_stream_free(stream);
    nvb_device_close(device);
    return failed;
}
