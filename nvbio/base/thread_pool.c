/* The pool grows whenever no thread is idle, and a thread leaves it after a second without work. */
#include "nvbio/base/threads.h"

static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t queued, finished;
    nvb_task *queue;
    unsigned idle; /* Waiting threads, less the tasks in the queue. */
} pool;

/* A forked child has none of the threads. */
static void forget_threads(void) { pool = (struct pool){0}; }
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

static nvb_task *finish_and_take_next(nvb_task *task) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    pthread_mutex_lock(&pool.lock);
    task->is_running = false;
    pthread_cond_broadcast(&pool.finished);
    pool.idle++;
    while (!pool.queue && pthread_cond_timedwait(&pool.queued, &pool.lock, &deadline) == 0) {
    }
    if ((task = pool.queue))
        pool.queue = task->next;
    else
        pool.idle--;
    pthread_mutex_unlock(&pool.lock);
    return task;
}

static void *run_tasks(void *first) {
    pthread_detach(pthread_self());
    for (nvb_task *task = first; task; task = finish_and_take_next(task)) task->work(task->context);
    return NULL;
}

int nvb_task_start(nvb_task *task, void (*work)(void *context), void *context) {
    pthread_mutex_lock(&pool.lock);
    *task = (nvb_task){work, context, pool.queue, true};
    const bool reuses_thread = pool.idle > 0;
    if (reuses_thread) {
        pool.idle--;
        pool.queue = task;
        pthread_cond_signal(&pool.queued);
    }
    pthread_mutex_unlock(&pool.lock);
    const int error = reuses_thread ? 0 : pthread_create(&(pthread_t){0}, NULL, run_tasks, task);
    if (error) task->is_running = false;
    return error;
}

void nvb_task_wait(nvb_task *task) {
    pthread_mutex_lock(&pool.lock);
    while (task->is_running) pthread_cond_wait(&pool.finished, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
