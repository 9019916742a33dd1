/* What is left in the loop over steps. test_agreement.c shows that it is right; this shows that it is little. */
#include "support.h"

#include "swarm/model.h"

static const char *name_of(const bale_instruction *instruction)
{
    static const char *const operations[] = {
#define X(NAME, name, ...) #name,
        BALE_OPERATIONS(X)
#undef X
    };
    switch (instruction->opcode) {
    case BALE_OP_MOTION: return instruction->motion.steady ? "steady" : "motion";
    case BALE_OP_DRAW: return "draw";
    case BALE_OP_STEP: return "step";
    case BALE_OP_REPEAT: return "repeat";
    default: return instruction->opcode < BALE_OPERATION_COUNT ? operations[instruction->opcode] : "|";
    }
}

static void each_step_does_only_what_it_must(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"step { lt uniform(-30, 30); ut uniform(-30, 30); fd 1 }", "draw draw motion "},
        {"var b = id\nstep { rt 2 * b; roll sqrt(b); fd b + 1 }", "steady "},
        {"param k = 1\nstep { repeat 9 { fd exp(k); lt 1 } }", "repeat steady | "},
        {"var x = 0\nstep { x = x * 0.5 + sin(30) * 2 }", "multiply_add "},
        {"var x = 0\nstep { let unused = log(normal(x, 1)); if 1 > 2 { fd 1 }; x = sqrt(x) + sqrt(x) }", "sqrt add "},
        {"var v = pos\nstep { v = v + vec(0, 0, -1) * id; move v }", "add add add add add add "},
        {"var x = 0\nstep { fd 1; x = heading.x * step }", "motion step multiply "},
        {"wall sphere(vec(0, 0, 0), 9) stop\nstep { lt 1; fd 1 }", "steady "},
        {"var x = 0\nstep { if x > 9 { stop }; x = x + 1 }", "less | | | add "},
        {"step { lt acos(uniform(-1, 1)) }", "draw other_leg motion "},
        {"var x = 0\nstep { repeat 3 { x = x + log(step) } }", "step log repeat add | "},
    };
    for (size_t i = 0; i < BALE_COUNT_OF(cases); i++) {
        bale_model *model = NULL;
        assert_ok(bale_model_compile(cases[i][0], "m", &model));
        const bale_instruction *code = model->programs[0].program.code;
        const bale_instruction *loop = code;
        while (loop->opcode != BALE_OP_STEPS)
            loop++;
        char listing[500] = "";
        char *end = listing;
        for (const bale_instruction *at = loop + 1; at < code + loop->partner; at++) {
            if (at->opcode == BALE_OP_IF_EVERY)
                at = code + at->partner;
            else
                end = stpcpy(stpcpy(end, name_of(at)), " ");
        }
        assert_string_equal(listing, cases[i][1]);
        bale_model_free(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_step_does_only_what_it_must)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
