/* Everything that the programs do, with the same options.
 *
 * One thread uses a job at a time, but any may cancel it. Text that a job returns is its own, and
 * lasts until it is freed. */
#pragma once
#include "nvbio/mapper.h"
NVB_BEGIN_DECLS

typedef struct nvb_job nvb_job;

/* Each takes its program's options. The program's operands have the names below. */
typedef enum {
    NVB_JOB_ALIGN,   /* nvBowtie. */
    NVB_JOB_INDEX,   /* nvBWT: builds "index" from "reference", or with "verify" checks "index". */
    NVB_JOB_INSPECT, /* nvBWT --inspect, of "index". */
    NVB_JOB_SERVE,   /* nvFM-server: serves "index", also as "name", until it is cancelled. */
    NVB_JOB_COMPARE, /* nvbio-aln-diff, of two "alignments". */
    NVB_JOB_SET_BWT, /* nvSetBWT, of "reads". */
    NVB_JOB_CORRECT, /* nvLighter, of "reads". */
} nvb_job_kind;

/* On failure *out is NULL. */
NVB_API NVB_NODISCARD nvb_status nvb_job_create(nvb_job_kind kind, nvb_job **out, nvb_error *err);
NVB_API void nvb_job_free(nvb_job *job); /* Accepts NULL. */

/* Adds an option by any of its full names, with or without the dashes, and copies the value. A
 * switch takes NULL or "1", or "0" to turn it off. A failure leaves the job as it was. */
NVB_API NVB_NODISCARD nvb_status nvb_job_set(nvb_job *job, const char *name, const char *value,
                                             nvb_error *err);

/* Adds a command line, whose first word is the program. It calls getopt, which has global state. */
NVB_API NVB_NODISCARD nvb_status nvb_job_parse(nvb_job *job, int argc, char *const *argv,
                                               nvb_error *err);

/* The last value that an option was given, "" for a switch that is on, or else NULL. */
NVB_API const char *nvb_job_get(const nvb_job *job, const char *name);

typedef void nvb_warning_fn(void *context, const char *message);

/* `stage` lasts for ever. `total` is 0 if it is not known, and else may be an estimate. */
typedef void nvb_progress_fn(void *context, const char *stage, uint64_t done, uint64_t total);

/* Either may be NULL. They may be called from any thread, and from several at once. */
NVB_API void nvb_job_listen(nvb_job *job, nvb_warning_fn *warn, nvb_progress_fn *progress,
                            void *context);

/* Returns when the job is done. An output file takes its name only when it is complete. */
NVB_API NVB_NODISCARD nvb_status nvb_job_run(nvb_job *job, nvb_error *err);

/* Makes the run fail with NVB_ERR_CANCELLED at its next batch, and every later run at once. It does
 * not interrupt a wait on a pipe. A signal handler or a listener may call it. */
NVB_API void nvb_job_cancel(nvb_job *job);

/* A figure of the last run, such as "aligned_reads" (docs/library/job.md), or NaN. */
NVB_API double nvb_job_statistic(const nvb_job *job, const char *name);
NVB_API const char *nvb_job_statistic_name(const nvb_job *job,
                                           size_t nth); /* NULL past the last. */

/* Text for people: "help", "available-devices" or "servers"; the "devices" or the "index" that
 * the last run used; its "findings", a line for each thing that looks wrong; its "inserts", a
 * line for each input whose insert size was learned; or a comparison's "summary". NULL on failure.
 */
NVB_API const char *nvb_job_text(nvb_job *job, const char *topic, nvb_error *err);

/* As nvb_mapper_open, with the options of an NVB_JOB_ALIGN, which may be freed before it.
 * Options that concern files or devices have no effect on it. */
NVB_API NVB_NODISCARD nvb_status nvb_job_open_mapper(nvb_job *job, nvb_stream *stream,
                                                     const nvb_index *index, nvb_mapper **out,
                                                     nvb_error *err);

/* Opens an NVB_JOB_ALIGN's first device, index and mapper as a run would, with the index of a
 * server if there is one. All three are the job's, and a job is loaded only once. It refuses
 * options for reading, filtering and writing files. `expected_reads` is as in nvb_index_options. */
NVB_API NVB_NODISCARD nvb_status nvb_job_load(nvb_job *job, uint64_t expected_reads,
                                              nvb_device **device, const nvb_index **index,
                                              const nvb_mapper **mapper, nvb_error *err);

/* Optional, for a program that does nothing but run jobs; call it first. It sets malloc and the
 * threads' stacks to keep within memory limits, makes stdio wait on non-blocking descriptors, and
 * has fatal signals remove unfinished files. `debug`, unless NULL, gets the debug log. */
NVB_API void nvb_prepare_process(void (*debug)(const char *line));

NVB_END_DECLS
