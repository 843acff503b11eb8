#include "nvbio-test/faults/injector.h"

#include <execinfo.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvbio/base/bits.h"

enum { MAX_HELD = 1 << 14, OWN_FRAMES = 2 }; /* fault_strikes and the wrapper. */

extern const char __executable_start[], etext[]; /* NOLINT(bugprone-reserved-identifier) */

typedef struct {
    uintptr_t thing, place;
    const char *call;
} holding;

static _Thread_local unsigned pauses;
static atomic_uint run_number;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards `run` and `held`. */
static struct {
    fault_plan plan;
    fault_history *history;
    fault_report *report;
    size_t held_count;
} run;
static holding held[MAX_HELD];

fault_plan fault_choose_plan(fault_plan quick) {
    const char *wish = getenv("NVBIO_FAULTS");
    return wish && strcmp(wish, "all") == 0 ? (fault_plan){FAULT_ANY, FAULT_DEEPEST, UINT32_MAX}
                                            : quick;
}

void fault_start(fault_plan plan, fault_history *history, fault_report *report) {
    *report = (fault_report){0};
    run.plan = plan;
    run.history = history;
    run.report = report;
    run.held_count = 0;
    run_number = ++history->runs;
}

void fault_mute(void) { run.plan.kinds = 0; }

void fault_stop(void) {
    pthread_mutex_lock(&lock);
    run_number = 0;
    if (run.held_count)
        snprintf(run.report->leak, sizeof run.report->leak,
                 "%zu not released, such as from %s at %#" PRIxPTR, run.held_count, held->call,
                 held->place);
    pthread_mutex_unlock(&lock);
}

void fault_pause(void) { pauses++; }
void fault_resume(void) { pauses--; }
uint32_t fault_run(void) { return run_number; }

static bool is_watching(void) { return run_number && !pauses; }

/* Within the call instruction, and the same in every process. 0 in a shared library. */
static uintptr_t place_of(const void *return_address) {
    const uintptr_t at = (uintptr_t)return_address, start = (uintptr_t)__executable_start;
    return at > start && at < (uintptr_t)etext ? at - start - 1 : 0;
}

static bool takes_turn(uint64_t key) {
    size_t at = key % FAULT_MAX_SITES;
    for (size_t probes = 0; run.history->sites[at].key && run.history->sites[at].key != key;) {
        if (++probes == FAULT_MAX_SITES) abort();
        at = (at + 1) % FAULT_MAX_SITES;
    }
    fault_site *site = &run.history->sites[at];
    if (site->run != run_number) *site = (fault_site){key, site->turns, 0, run_number};
    if (site->calls++ != site->turns / 2 || site->turns >= run.plan.turns) return false;
    run.report->lasts =
        (site->turns++ + (key >> 63)) % 2; /* Sites with one turn get either form. */
    return true;
}

static void describe(const char *call, const uintptr_t *places, int count) {
    char *text = run.report->failure;
    const int room = sizeof run.report->failure;
    int length = snprintf(text, room, "%s failed%s at", call, run.report->lasts ? " for good" : "");
    for (int i = 0; i < count && length < room; i++)
        length += snprintf(text + length, room - length, " %#" PRIxPTR, places[i]);
    if (getenv("NVBIO_TRACE_FAULTS")) fprintf(stderr, "%s\n", text);
}

bool fault_strikes(fault_kind kind, const char *call) {
    if (!is_watching() || !(run.plan.kinds & kind)) return false;
    void *frames[FAULT_DEEPEST];
    uintptr_t places[FAULT_DEEPEST];
    int count = 0;
    const int wanted = NVB_MIN(OWN_FRAMES + run.plan.depth + 1, FAULT_DEEPEST); /* ASan adds one. */
    const int frame_count = run.report->kind ? 0 : backtrace(frames, wanted);
    for (int i = 0; i < frame_count; i++)
        if ((places[count] = place_of(frames[i]))) count++;
    uint64_t key = kind;
    for (int i = 0; i < NVB_MIN(count, OWN_FRAMES + run.plan.depth); i++)
        key = nvb_mix(key + places[i]);

    pthread_mutex_lock(&lock);
    run.report->calls++;
    const bool is_first = !run.report->kind && takes_turn(key);
    if (is_first) {
        run.report->kind = kind;
        describe(call, places + OWN_FRAMES, count - OWN_FRAMES);
    }
    const bool strikes = is_first || (run.report->lasts && run.report->kind == kind);
    pthread_mutex_unlock(&lock);
    return strikes;
}

void fault_hold(uintptr_t thing, const char *call, const void *caller) {
    if (!thing || !is_watching()) return;
    pthread_mutex_lock(&lock);
    if (run.held_count == MAX_HELD) abort();
    held[run.held_count++] = (holding){thing, place_of(caller), call};
    pthread_mutex_unlock(&lock);
}

/* What is not held came from inside a library, or from before the run. */
void fault_drop(uintptr_t thing) {
    if (!thing || !is_watching()) return;
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < run.held_count && held[at].thing != thing) at++;
    if (at < run.held_count) held[at] = held[--run.held_count];
    pthread_mutex_unlock(&lock);
}

bool fault_pins_nothing;
