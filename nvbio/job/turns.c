#include "nvbio/job/turns.h"

/* Requires the lock. */
static void yield_to_stopper(nvb_turn_order *order, const nvb_turn_taker *taker) {
    if (!order->stopper || order->stopper == taker) return;
    if (taker->stream) nvb_scratch_trim(taker->stream);
    order->running--;
    pthread_cond_broadcast(&order->changed);
    while (order->stopper) pthread_cond_wait(&order->changed, &order->lock);
    order->running++;
}

void nvb_count_running(nvb_turn_order *order, int change) {
    pthread_mutex_lock(&order->lock);
    order->running += change;
    pthread_cond_broadcast(&order->changed);
    pthread_mutex_unlock(&order->lock);
}

bool nvb_take_ticket(nvb_turn_order *order, nvb_turn_taker *taker) {
    pthread_mutex_lock(&order->lock);
    const bool is_open = !order->is_closing;
    if (is_open) taker->ticket = order->tickets++;
    pthread_mutex_unlock(&order->lock);
    return is_open;
}

bool nvb_await_turn(nvb_turn_order *order, nvb_turnstile turnstile, const nvb_turn_taker *taker) {
    pthread_mutex_lock(&order->lock);
    for (yield_to_stopper(order, taker); order->turns[turnstile] != taker->ticket;
         yield_to_stopper(order, taker))
        pthread_cond_wait(&order->changed, &order->lock);
    const bool is_closing = order->is_closing;
    pthread_mutex_unlock(&order->lock);
    return is_closing;
}

void nvb_end_turn(nvb_turn_order *order, nvb_turnstile turnstile, bool closes) {
    pthread_mutex_lock(&order->lock);
    order->turns[turnstile]++;
    order->is_closing |= closes;
    pthread_cond_broadcast(&order->changed);
    pthread_mutex_unlock(&order->lock);
}

void nvb_stop_others(nvb_turn_order *order, const nvb_turn_taker *taker) {
    pthread_mutex_lock(&order->lock);
    order->stopper = taker;
    pthread_cond_broadcast(&order->changed);
    while (order->running > 1) pthread_cond_wait(&order->changed, &order->lock);
    pthread_mutex_unlock(&order->lock);
}

void nvb_resume_others(nvb_turn_order *order) {
    pthread_mutex_lock(&order->lock);
    order->stopper = NULL;
    pthread_cond_broadcast(&order->changed);
    pthread_mutex_unlock(&order->lock);
}
