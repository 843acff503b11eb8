#pragma once
#include "nvbio/queue.h"

/* Does on the CPU what the kernels of nvbio/queue.cuh do on a GPU. */
void nvb_queue_launch_on_host(nvb_stream *stream, const nvb_queue_work *work,
                              const nvb_queue_launch *launch);
