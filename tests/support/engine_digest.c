/* Prints, for each back end that runs here, one hash of what many random models and grammars give in both precisions.
 *
 *     engine_digest MODELS
 *     engine_digest --native BACKEND MODELS    only that back end, with native code
 */
#include "random_grammar.h"
#include "random_model.h"
#include "random_plant.h"
#include "sample_data.h"

#include "simd/stream.h"

#include <bale/fractal.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TURTLES = 70, STEPS = 70, DEPTH = 7 };

static bool add_fields(const bale_swarm *swarm, uint64_t *hash)
{
    for (const char *const *field = random_model_fields; *field; field++) {
        double rows[3 * TURTLES] = {0};
        if (bale_swarm_read(swarm, *field, 0, TURTLES, rows) != BALE_OK)
            return false;
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
            uint64_t bits = 0;
            memcpy(&bits, &rows[i], sizeof bits);
            *hash = bale_branch_key(*hash, bits);
        }
    }
    return true;
}

static bool add_statistics(bale_swarm *swarm, uint64_t *hash)
{
    const bale_statistic *statistics = NULL;
    size_t count = 0;
    if (bale_swarm_statistics(swarm, &statistics, &count) != BALE_OK)
        return false;
    for (const bale_statistic *s = statistics; s < statistics + count; s++) {
        for (size_t i = 0; i < s->bins + s->exact_words; i++)
            *hash = bale_branch_key(*hash, i < s->bins ? s->counts[i] : s->exact[i - s->bins]);
        uint64_t bits = 0;
        memcpy(&bits, s->standard_error, sizeof bits);
        *hash = bale_branch_key(*hash, bits + s->n);
    }
    return true;
}

static bool add_model(uint64_t seed, bale_backend backend, bale_native native, uint64_t *hash)
{
    bale_swarm_options options = bale_swarm_defaults();
    options.turtles = TURTLES;
    options.native = native;
    options.backend = backend;
    options.precision = seed % 2 ? BALE_F32 : BALE_F64;
    options.keep_travelled = options.keep_unwrapped = true;
    bale_model *model = NULL;
    bale_swarm *swarm = NULL;
    const bool done = compile_with_sample_data(random_model(seed), "random", &model) == BALE_OK &&
                      bale_swarm_create(model, &options, &swarm) == BALE_OK &&
                      bale_swarm_step(swarm, STEPS) == BALE_OK && add_fields(swarm, hash) &&
                      add_statistics(swarm, hash);
    bale_swarm_free(swarm);
    bale_model_free(model);
    return done;
}

typedef struct {
    uint64_t hash;
    size_t real_size;
} hashing;

static bale_status add_piece(void *context, const bale_piece *piece)
{
    hashing *h = context;
    const unsigned char *bytes = piece->arrays.points;
    for (size_t i = 0; i < 3 * piece->point_count * h->real_size; i++)
        h->hash = bale_branch_key(h->hash, bytes[i]);
    return BALE_OK;
}

static bool add_grammar(const char *text, int64_t depth, uint64_t seed, bale_backend backend, uint64_t *hash)
{
    bale_fractal_options options = bale_fractal_defaults();
    options.depth = depth;
    options.backend = backend;
    options.precision = seed % 2 ? BALE_F32 : BALE_F64;
    options.threads = 1;
    hashing h = {*hash, seed % 2 ? sizeof(float) : sizeof(double)};
    bale_grammar *grammar = NULL;
    bale_fractal *fractal = NULL;
    const bool done = bale_grammar_compile(text, "random", NULL, &grammar) == BALE_OK &&
                      bale_fractal_create(grammar, &options, &fractal) == BALE_OK &&
                      bale_fractal_draw(fractal, &(bale_fractal_sink){.context = &h, .take = add_piece}) == BALE_OK;
    *hash = h.hash;
    bale_fractal_free(fractal);
    bale_grammar_free(grammar);
    return done;
}

int main(int argc, char **argv)
{
    const uint64_t models = argc > 1 ? strtoull(argv[argc - 1], NULL, 10) : 0;
    const char *only = argc == 4 && strcmp(argv[1], "--native") == 0 ? argv[2] : NULL;
    for (bale_backend backend = BALE_BACKEND_PORTABLE; bale_backend_name(backend); backend++) {
        if (!bale_backend_available(backend) || (only && strcmp(only, bale_backend_name(backend)) != 0))
            continue;
        uint64_t hash = 0;
        for (uint64_t seed = 0; seed < models; seed++) {
            if (!add_model(seed, backend, only ? BALE_NATIVE_ON : BALE_NATIVE_OFF, &hash) ||
                !add_grammar(random_grammar(seed), DEPTH, seed, backend, &hash) ||
                !add_grammar(random_plant(seed), BALE_FROM_MODEL, seed, backend, &hash)) {
                fprintf(stderr, "%s\n", bale_message());
                return 1;
            }
        }
        printf("%s %016" PRIx64 "\n", bale_backend_name(backend), hash);
    }
    return 0;
}
