/* Makes calls fail, and counts what they hand out. The linker sends the calls here through the
 * wrappers in this folder (cmake/Faults.cmake), so the product has no hook.
 *
 * In each *run*, the first call that has not had its turn fails. A call's *site* is its latest few
 * callers. A site's first call in a run gets two turns, then its second, and so on: one in which it
 * fails alone, and one in which every later call of its kind fails too. */
#pragma once
#include "nvbio/base.h"
NVB_BEGIN_DECLS

typedef enum {
    FAULT_MEMORY = 1,
    FAULT_THREAD = 2,
    FAULT_DESCRIPTOR = 4,
    FAULT_DEVICE = 8,
    FAULT_DEVICE_MEMORY = 16,
} fault_kind;

enum { FAULT_ANY = 31, FAULT_DEEPEST = 24, FAULT_MAX_SITES = 1 << 16 };

typedef struct {
    uint64_t key;
    uint32_t turns, calls, run; /* The calls are those of that run. */
} fault_site;

/* The turns that sites have had. Start from all zeros; processes may share it through a file. */
typedef struct {
    uint32_t runs;
    fault_site sites[FAULT_MAX_SITES];
} fault_history;

typedef struct {
    unsigned kinds;
    int depth;      /* How many callers make a site. */
    uint32_t turns; /* The most for each site. */
} fault_plan;

/* `quick`, or every call if NVBIO_FAULTS is `all`. */
fault_plan fault_choose_plan(fault_plan quick);

/* Places in these lines are for addr2line. */
typedef struct {
    char failure[320], leak[128];
    fault_kind kind; /* 0 if nothing failed. */
    bool lasts;
    uint64_t calls; /* That could have failed. */
} fault_report;

/* The report is filled as the run goes, so that shared memory keeps it through a crash. */
void fault_start(fault_plan plan, fault_history *history, fault_report *report);
void fault_mute(void); /* No more calls fail, but they still count. */
void fault_stop(void);

/* Between these, this thread's calls neither fail nor count. They nest. */
void fault_pause(void);
void fault_resume(void);

/* For wrappers. */
uint32_t fault_run(void); /* Its number, or 0 between runs. */
bool fault_strikes(fault_kind kind, const char *call);
void fault_hold(uintptr_t thing, const char *call, const void *caller); /* Ignores 0. */
void fault_drop(uintptr_t thing);
#define FAULT_HOLD(thing, call) fault_hold((uintptr_t)(thing), #call, __builtin_return_address(0))

/* While it is set, CUDA refuses to pin host memory. */
extern bool fault_pins_nothing;

NVB_END_DECLS
