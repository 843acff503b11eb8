/* What nvBowtie prints on standard error. */
#pragma once
#include "programs/program.h"

/* Shows the job's warnings, and if asked, its progress until the stop. */
void show_messages(nvb_job *job, bool shows_progress);
void stop_progress(void);

/* In Bowtie 2's exact words and indents, which other tools parse. */
void print_summary(const nvb_job *job);

/* Our -t, and Bowtie 2's: its lines before the summary, and those after. */
void print_stages(nvb_job *job);
void print_loading_times(const nvb_job *job);
void print_total_times(const nvb_job *job);
