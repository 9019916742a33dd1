#include "swarm/sets/sets.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct entry {
    bale_set set; /* first, so that it leads back here */
    bale_set_key key;
    _Atomic size_t users;
    struct entry *next;
} entry;

struct bale_set_cache {
    pthread_mutex_t lock;
    entry *first;
};

bale_status bale_set_cache_create(bale_set_cache **cache)
{
    *cache = malloc(sizeof **cache);
    if (!*cache)
        return bale_out_of_memory();
    **cache = (bale_set_cache){.lock = PTHREAD_MUTEX_INITIALIZER};
    return BALE_OK;
}

static void remove_entry(entry **link)
{
    entry *removed = *link;
    *link = removed->next;
    bale_set_free(&removed->set);
    free(removed);
}

void bale_set_cache_free(bale_set_cache *cache)
{
    while (cache && cache->first)
        remove_entry(&cache->first);
    free(cache);
}

static bool is_same(const bale_set_key *a, const bale_set_key *b)
{
    bool same = a->input == b->input && a->precision == b->precision;
    for (size_t k = 0; k < 3; k++) {
        same &= a->box.repeats[k] == b->box.repeats[k] && a->box.low[k] == b->box.low[k] &&
                a->box.high[k] == b->box.high[k];
        same &= a->input->kind != BALE_DATA_CYLINDERS ||
                (a->domain.low[k] == b->domain.low[k] && a->domain.high[k] == b->domain.high[k]);
    }
    return same;
}

/* A set that no swarm uses is kept until its input is wanted in another form. */
static bale_status take(bale_set_cache *cache, const bale_set_key *key, const bale_set **set)
{
    entry **link = &cache->first;
    while (*link && !is_same(&(*link)->key, key)) {
        if ((*link)->key.input == key->input && (*link)->users == 0)
            remove_entry(link);
        else
            link = &(*link)->next;
    }
    if (!*link) {
        *link = calloc(1, sizeof **link);
        if (!*link)
            return bale_out_of_memory();
        (*link)->key = *key;
        const bale_status status = bale_set_build(&(*link)->set, key);
        if (status != BALE_OK) {
            remove_entry(link);
            return status;
        }
    }
    (*link)->users++;
    *set = &(*link)->set;
    return BALE_OK;
}

bale_status bale_take_set(bale_set_cache *cache, const bale_set_key *key, const bale_set **set)
{
    pthread_mutex_lock(&cache->lock);
    const bale_status status = take(cache, key, set);
    pthread_mutex_unlock(&cache->lock);
    return status;
}

void bale_release_set(const bale_set *set)
{
    if (set)
        ((entry *)set)->users--;
}
