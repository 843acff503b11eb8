/* nvbio._native: the installed API in Python's types. The package around it is what users call. */
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

#include "nvbio/align.h"
#include "nvbio/job.h"

namespace nb = nanobind;

namespace {

nb::str text_of(const char *bytes, size_t size) {
    return nb::steal<nb::str>(PyUnicode_DecodeFSDefaultAndSize(bytes, Py_ssize_t(size)));
}
nb::str text_of(const char *bytes) { return text_of(bytes, strlen(bytes)); }

struct failure {
    nvb_status status;
    nvb_error error;
};

/* Calls a function of the library, whose last argument is the error. */
template <typename Function, typename... Args> void call(Function function, Args... args) {
    failure f;
    if ((f.status = function(args..., &f.error)) != NVB_OK) throw f;
}

void raise_failure(const std::exception_ptr &thrown, void *) {
    try {
        std::rethrow_exception(thrown);
    } catch (const failure &f) {
        const nb::object kinds = nb::module_::import_("nvbio._errors").attr("BY_STATUS");
        PyErr_SetObject(nb::object(kinds[int(f.status) - 1]).ptr(), text_of(f.error.message).ptr());
    }
}

template <auto FREE> struct freeing {
    template <typename T> void operator()(T *handle) const { FREE(handle); }
};
template <typename T, auto FREE> using handle = std::unique_ptr<T, freeing<FREE>>;
using stream_handle = handle<nvb_stream, nvb_stream_free>;
using table_handle = handle<nvb_table, nvb_table_free>;

template <typename T, auto FREE> struct owned : T {
    owned() : T{} {}
    owned(const owned &) = delete;
    ~owned() { FREE(this); }
};
using buffer = owned<nvb_buffer, nvb_buffer_free>;
using lists = owned<nvb_lists, nvb_lists_free>;
using strings = owned<nvb_owned_strings, nvb_owned_strings_free>;

const char *letters_of(nb::handle item) {
    Py_ssize_t size = 0;
    char *bytes = nullptr;
    if (PyUnicode_Check(item.ptr()))
        bytes = const_cast<char *>(PyUnicode_AsUTF8AndSize(item.ptr(), &size));
    else if (PyBytes_Check(item.ptr()))
        PyBytes_AsStringAndSize(item.ptr(), &bytes, &size);
    else
        throw nb::type_error("a sequence, a name or qualities must be str or bytes");
    if (!bytes) throw nb::python_error();
    if (strlen(bytes) != size_t(size)) throw nb::value_error("a string holds a zero byte");
    return bytes;
}

/* Borrows from a tuple of strings, from rows of bytes that each end in a zero, or from None. */
std::vector<const char *> list_letters(nb::handle from) {
    std::vector<const char *> all;
    if (nb::isinstance<nb::tuple>(from)) {
        for (const nb::handle item : from) all.push_back(letters_of(item));
    } else if (!from.is_none()) {
        const auto rows =
            nb::cast<nb::ndarray<const uint8_t, nb::ndim<2>, nb::c_contig>>(from, false);
        all.resize(rows.shape(0));
        for (size_t i = 0, width = rows.shape(1); i < all.size(); i++) {
            const char *row = all[i] = reinterpret_cast<const char *>(rows.data()) + i * width;
            if (std::any_of(row + strnlen(row, width), row + width, [](char c) { return c != 0; }))
                throw nb::value_error("a string holds a zero byte");
        }
    }
    return all;
}

void upload(nvb_stream *stream, nvb_alphabet alphabet, const std::vector<const char *> &letters,
            strings &out) {
    call(nvb_strings_upload, stream, alphabet, letters.data(), nullptr, letters.size(), &out);
}

std::string download(nvb_stream *stream, const nvb_buffer &from, size_t bytes) {
    std::string copy(bytes, 0);
    call(nvb_stream_copy, stream, copy.data(), from.data, bytes);
    return copy;
}

nb::bytes bytes_of(const std::string &bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::str cigar_of(const uint32_t *op, const uint32_t *end) {
    std::string text;
    for (; op < end; op++) (text += std::to_string(*op >> 4)) += "MIDNSHP=X"[*op & 15];
    return nb::str(text.data(), text.size());
}

/* The library's threads leave their news here, so that they never need the GIL. */
struct job {
    handle<nvb_job, nvb_job_free> own;
    std::mutex lock;
    std::vector<std::string> warnings;
    const char *stage = "";
    uint64_t done = 0, total = 0;

    explicit job(int kind) {
        nvb_job *made = nullptr;
        call(nvb_job_create, nvb_job_kind(kind), &made);
        own.reset(made);
        const auto warn = [](void *context, const char *message) {
            job &j = *static_cast<job *>(context);
            const std::lock_guard guard(j.lock);
            j.warnings.emplace_back(message);
        };
        const auto note = [](void *context, const char *stage, uint64_t done, uint64_t total) {
            job &j = *static_cast<job *>(context);
            const std::lock_guard guard(j.lock);
            j.stage = stage, j.done = done, j.total = total;
        };
        nvb_job_listen(made, warn, note, this);
    }

    nb::tuple news() {
        const std::lock_guard guard(lock);
        nb::list lines;
        for (const std::string &line : warnings) lines.append(text_of(line.c_str()));
        warnings.clear();
        return nb::make_tuple(lines, stage, done, total);
    }

    nb::dict statistics() const {
        nb::dict all;
        const char *name = nullptr;
        for (size_t i = 0; (name = nvb_job_statistic_name(own.get(), i)); i++)
            all[name] = nvb_job_statistic(own.get(), name);
        return all;
    }
};

/* A job that has been loaded. Each call borrows a stream, so Python's threads may share it. */
struct aligner {
    nvb_device *device = nullptr;
    const nvb_index *index = nullptr;
    const nvb_mapper *mapper = nullptr;
    unsigned threads;
    std::mutex lock;
    std::vector<stream_handle> idle;

    aligner(job &j, uint64_t expected_reads, unsigned threads) : threads(threads) {
        const nb::gil_scoped_release unlocked;
        call(nvb_job_load, j.own.get(), expected_reads, &device, &index, &mapper);
    }

    template <typename Work> void on_stream(Work work) {
        const nb::gil_scoped_release unlocked;
        std::unique_lock guard(lock);
        nvb_stream *made = nullptr;
        if (idle.empty()) call(nvb_stream_create, device, threads, &made), idle.emplace_back(made);
        stream_handle stream = std::move(idle.back());
        idle.pop_back();
        guard.unlock();
        work(stream.get());
        guard.lock();
        idle.push_back(std::move(stream));
    }

    table_handle map_reads(const nvb_sequenced_read *reads, size_t count, bool are_pairs) {
        nvb_table *table = nullptr;
        on_stream([&](nvb_stream *s) {
            call(nvb_map_to_table, s, mapper, reads, count, are_pairs, &table);
        });
        return table_handle(table);
    }

    nb::list map(nb::handle hit, nb::handle name, nb::handle first, nb::handle first_qualities,
                 nb::handle second, nb::handle second_qualities) {
        const auto optional = [](nb::handle h) { return h.is_none() ? nullptr : letters_of(h); };
        const nvb_sequenced_read reads[] = {
            {optional(name), letters_of(first), optional(first_qualities)},
            {optional(name), optional(second), optional(second_qualities)}};
        const table_handle table = map_reads(reads, second.is_none() ? 1 : 2, !second.is_none());
        nb::list hits;
        for (uint64_t r = 0; r < nvb_table_rows(table.get()); r++) {
            const auto at = [&](const char *column, uint64_t on = 0) {
                return nvb_table_column(table.get(), column)[r + on];
            };
            if (at("flags") & 4) continue;
            const uint32_t *cigar = nvb_table_cigars(table.get()) + at("cigar_offsets");
            const uint32_t *past = nvb_table_cigars(table.get()) + at("cigar_offsets", 1);
            int64_t end = at("position");
            for (const uint32_t *op = cigar; op < past; op++)
                if (strchr("MD=X", "MIDNSHP=X"[*op & 15])) end += *op >> 4;
            hits.append(hit(at("read"), at("flags"),
                            text_of(nvb_index_contig(index, at("contig")).name), at("position"),
                            end, at("mapq"), cigar_of(cigar, past), at("AS"),
                            at("XS") == NVB_ABSENT ? nb::none() : nb::cast(at("XS")), at("NM"),
                            text_of(nvb_table_mds(table.get()) + at("md_offsets"),
                                    at("md_offsets", 1) - at("md_offsets")),
                            at("fragment_length")));
        }
        return hits;
    }

    /* `given` has the names, and then each mate's letters and qualities. */
    nb::dict map_batch(const nb::tuple &given, const nb::tuple &columns, bool with_text) {
        std::vector<std::vector<const char *>> parts;
        for (const nb::handle part : given) parts.push_back(list_letters(part));
        const size_t mates = parts.size() / 2, count = parts.at(1).size();
        for (size_t p = 0; p < parts.size(); p++)
            if (!given[p].is_none() && parts[p].size() != count)
                throw nb::value_error(
                    "there must be as many mates, names and qualities as sequences");
        const auto at = [&](size_t p, size_t t) {
            return parts[p].empty() ? nullptr : parts[p][t];
        };
        std::vector<nvb_sequenced_read> reads;
        reads.reserve(mates * count);
        for (size_t t = 0; t < count; t++)
            for (size_t p = 1; p < parts.size(); p += 2)
                reads.push_back({at(0, t), at(p, t), at(p + 1, t)});
        nvb_table *table = map_reads(reads.data(), reads.size(), mates == 2).release();
        const nb::capsule owner(
            table, [](void *t) noexcept { nvb_table_free(static_cast<nvb_table *>(t)); });
        const size_t rows = nvb_table_rows(table);
        nb::dict result;
        for (const nb::handle name : columns) {
            auto *cells = const_cast<int64_t *>(nvb_table_column(table, letters_of(name)));
            result[name] = nb::ndarray<nb::numpy, int64_t>(cells, {rows}, owner);
        }
        if (!with_text) return result;
        const int64_t *cigar = nvb_table_column(table, "cigar_offsets"),
                      *md = nvb_table_column(table, "md_offsets");
        nb::list cigars, mds;
        for (size_t r = 0; r < rows; r++) {
            cigars.append(cigar_of(nvb_table_cigars(table) + cigar[r],
                                   nvb_table_cigars(table) + cigar[r + 1]));
            mds.append(text_of(nvb_table_mds(table) + md[r], md[r + 1] - md[r]));
        }
        result["cigar"] = cigars;
        result["MD"] = mds;
        return result;
    }

    nb::list contigs() const {
        nb::list all;
        for (uint64_t c = 0; c < nvb_index_contig_count(index); c++)
            all.append(nb::make_tuple(text_of(nvb_index_contig(index, c).name),
                                      nvb_index_contig(index, c).length));
        return all;
    }

    std::string fetch(uint64_t contig, uint64_t offset, uint64_t count) {
        std::string bases(NVB_MIN(count, nvb_index_contig(index, contig).length), 0);
        on_stream([&](nvb_stream *s) {
            call(nvb_index_fetch, s, index, contig, offset, count, bases.data());
        });
        return bases;
    }

    nb::bytes count(nb::handle patterns, uint32_t mismatches) {
        const std::vector<const char *> letters = list_letters(patterns);
        std::string counts;
        on_stream([&](nvb_stream *s) {
            strings set;
            buffer found;
            upload(s, NVB_DNA_N, letters, set);
            call(nvb_buffer_alloc, device, letters.size() * sizeof(uint64_t), &found);
            call(nvb_index_count, s, index, &set.view, mismatches,
                 static_cast<uint64_t *>(found.data));
            counts = download(s, found, letters.size() * sizeof(uint64_t));
        });
        return bytes_of(counts);
    }

    nb::tuple locate(nb::handle patterns, uint32_t mismatches, uint64_t max) {
        const std::vector<const char *> letters = list_letters(patterns);
        std::string offsets, items;
        on_stream([&](nvb_stream *s) {
            strings set;
            lists found;
            upload(s, NVB_DNA_N, letters, set);
            call(nvb_index_locate, s, index, &set.view, mismatches, max, &found);
            offsets = download(s, found.offsets, (found.count + 1) * sizeof(uint64_t));
            items = download(s, found.items, found.total * sizeof(nvb_occurrence));
        });
        return nb::make_tuple(bytes_of(offsets), bytes_of(items));
    }
};

nb::tuple align_pairs(nb::handle patterns, nb::handle texts, int which, int alphabet, int mode,
                      int32_t match, int32_t mismatch, int32_t gap_open, int32_t gap_extend,
                      uint64_t band, bool with_cigars) {
    const std::vector<const char *> ours = list_letters(patterns), theirs = list_letters(texts);
    if (ours.size() != theirs.size())
        throw nb::value_error("there must be as many texts as patterns");
    const nvb_align_options options = {sizeof options,
                                       nvb_align_mode(mode),
                                       match,
                                       mismatch,
                                       gap_open,
                                       gap_extend,
                                       0,
                                       nullptr,
                                       alphabet == NVB_PROTEIN ? nvb_blosum62() : nullptr,
                                       band};
    std::string results, offsets, ops;
    {
        const nb::gil_scoped_release unlocked;
        nvb_device *opened = nullptr;
        nvb_stream *s = nullptr;
        call(nvb_device_open, which, 0, &opened);
        const handle<nvb_device, nvb_device_close> device(opened);
        call(nvb_stream_create, opened, 0, &s);
        const stream_handle stream(s);
        strings a, b;
        buffer found;
        lists cigars;
        upload(s, nvb_alphabet(alphabet), ours, a);
        upload(s, nvb_alphabet(alphabet), theirs, b);
        call(nvb_buffer_alloc, opened, ours.size() * sizeof(nvb_align_result), &found);
        call(nvb_align, s, &a.view, &b.view, nullptr, ours.size(), &options,
             static_cast<nvb_align_result *>(found.data), with_cigars ? &cigars : nullptr);
        results = download(s, found, ours.size() * sizeof(nvb_align_result));
        if (with_cigars)
            offsets = download(s, cigars.offsets, (cigars.count + 1) * sizeof(uint64_t));
        if (with_cigars) ops = download(s, cigars.items, cigars.total * sizeof(uint32_t));
    }
    nb::list cigars;
    for (size_t p = 0; with_cigars && p < ours.size(); p++) {
        uint64_t bounds[2];
        memcpy(bounds, offsets.data() + p * sizeof *bounds, sizeof bounds);
        const auto *all = reinterpret_cast<const uint32_t *>(ops.data());
        cigars.append(cigar_of(all + bounds[0], all + bounds[1]));
    }
    return nb::make_tuple(bytes_of(results), cigars);
}

} // namespace

NB_MODULE(_native, m) {
    const auto any = nb::arg().none();
    nb::register_exception_translator(raise_failure);
    m.attr("version") = nvb_version();
    m.def("align_pairs", align_pairs);
    nb::class_<job>(m, "Job")
        .def(nb::init<int>())
        .def(
            "set",
            [](job &j, nb::handle name, nb::handle value) {
                call(nvb_job_set, j.own.get(), letters_of(name),
                     value.is_none() ? nullptr : letters_of(value));
            },
            nb::arg(), any)
        .def(
            "run", [](job &j) { call(nvb_job_run, j.own.get()); },
            nb::call_guard<nb::gil_scoped_release>())
        .def("cancel", [](job &j) { nvb_job_cancel(j.own.get()); })
        .def("news", &job::news)
        .def("statistics", &job::statistics);
    nb::class_<aligner>(m, "Aligner")
        .def(nb::init<job &, uint64_t, unsigned>(), nb::keep_alive<1, 2>())
        .def("device", [](const aligner &a) { return text_of(nvb_device_name(a.device)); })
        .def("contigs", &aligner::contigs)
        .def("map", &aligner::map, any, any, any, any, any, any)
        .def("map_batch", &aligner::map_batch)
        .def("fetch", &aligner::fetch)
        .def("count", &aligner::count)
        .def("locate", &aligner::locate);
}
