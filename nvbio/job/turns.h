/* Keeps a pipeline's threads in the order of their batches, at each file. A thread whose read
 * outgrows its share of the memory can stop all the others, which then give back what they can. */
#pragma once
#include <pthread.h>

#include "nvbio/device/stream.h"

typedef enum { NVB_FIRST_FILE, NVB_SECOND_FILE, NVB_OUTPUT, NVB_TURNSTILES } nvb_turnstile;

/* One thread's. */
typedef struct {
    uint64_t ticket;
    nvb_stream *stream; /* May be NULL. */
} nvb_turn_taker;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t tickets, turns[NVB_TURNSTILES];
    bool is_closing; /* No further batch is started. */
    const nvb_turn_taker *stopper;
    int running; /* Threads that have not been stopped. */
} nvb_turn_order;

/* A thread adds 1 before it takes any memory, and -1 when it has freed it all. */
void nvb_count_running(nvb_turn_order *order, int change);

/* Returns whether there is one. */
bool nvb_take_ticket(nvb_turn_order *order, nvb_turn_taker *taker);

/* Returns whether the pipeline is closing. */
bool nvb_await_turn(nvb_turn_order *order, nvb_turnstile turnstile, const nvb_turn_taker *taker);
void nvb_end_turn(nvb_turn_order *order, nvb_turnstile turnstile, bool closes);

/* Requires the turn at the output. Returns when every other thread has trimmed its scratch memory,
 * and waits. */
void nvb_stop_others(nvb_turn_order *order, const nvb_turn_taker *taker);
void nvb_resume_others(nvb_turn_order *order);
