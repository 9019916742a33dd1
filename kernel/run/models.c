/* Loads the model that a command's options name. */
#include "run/options.h"

#include "swarm/model.h"

bale_status bale_load_model(const bale_options *options, bale_model **model)
{
    return bale_create_model(options->text, options->input, options->data, options->data_count, 0, model);
}

bale_status bale_load_grammar(const bale_options *options, bale_grammar **grammar)
{
    if (options->data_count > 0)
        return bale_fail(BALE_EARGUMENT, "only a swarm takes arrays in place of its files");
    bale_grammar_options reading = options->reading;
    reading.parameters = options->run.swarm.parameters;
    reading.parameter_count = options->run.swarm.parameter_count;
    return options->text ? bale_grammar_compile(options->text, options->input, &reading, grammar)
                         : bale_grammar_load(options->input, &reading, grammar);
}
