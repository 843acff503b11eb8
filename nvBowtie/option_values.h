/* What each kind of option does with its value. */
#pragma once
#include "nvBowtie/option_table.h"

option_fn set_flag, set_choice, set_text, set_paths, set_integer, set_count, set_size, set_function;
option_fn set_ceiling, set_spacing, set_mismatch, set_gap, set_seed, set_any_seed, set_device;
option_fn set_kmers, set_fasta, set_longest, set_side_file, set_output_format, set_level, set_mode;
option_fn set_group_id, add_group_fields, add_tags, configure_tags;
option_fn accept_option, accept_default, refuse_option;
