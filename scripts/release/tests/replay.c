// replay SCRIPT…: follows scripts of scripts/replay/flatten.py with a crowd, under each executor. It checks the values,
// and prints the chart's checksum after each step, which must be the same on every platform.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tickchart.h"

// The crowd is not a multiple of any vector width.
enum { CROWD = 67, LINE_SIZE = 8192, MOST_WORDS = 256, MOST_ANSWERS = 256 };

typedef struct {
    char text[LINE_SIZE];
    char *words[MOST_WORDS];
    int count;
} Line;

static const char *script_path;
static int line_number;
static tickchart_chart chart;
static tickchart_instance crowd[CROWD];
// The answers of this step, and how many of them each instance has taken.
static Line answers[MOST_ANSWERS];
static int answer_count, answers_taken[CROWD];

static void require(int condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "%s:%d: %s\n", script_path, line_number, message);
        exit(1);
    }
}

static void must(tickchart_status status) {
    if (status != TICKCHART_OK) {
        require(0, tickchart_last_error());
    }
}

static void percent_decode(char *word) {
    char *end = word;
    for (; *word != 0; word++) {
        if (*word == '%') {
            char digits[] = {word[1], word[2], 0};
            word += 2;
            *word = (char)strtol(digits, NULL, 16);
        }
        *end++ = *word;
    }
    *end = 0;
}

static int read_line(FILE *file, Line *line) {
    if (fgets(line->text, LINE_SIZE, file) == NULL) {
        return 0;
    }
    line_number++;
    require(strchr(line->text, '\n') != NULL, "the line is too long");
    line->count = 0;
    for (char *word = strtok(line->text, " \n"); word != NULL; word = strtok(NULL, " \n")) {
        require(line->count < MOST_WORDS, "the line has too many words");
        percent_decode(word);
        line->words[line->count++] = word;
    }
    return line->count > 0;
}

// Each float is 16 digits and a comma.
static double float_at(const char *word, size_t index) {
    uint64_t bits = strtoull(word + 1 + 17 * index, NULL, 16);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static tickchart_value parse(const char *word) {
    static const char letters[] = " bifsept";
    const char *letter = strchr(letters, word[0]);
    require(letter != NULL, "a value has no type");
    tickchart_value value = {.type = (tickchart_type)(letter - letters)};
    switch (value.type) {
    case TICKCHART_TYPE_BOOL:
        value.data.as_bool = word[1] == '1';
        break;
    case TICKCHART_TYPE_INT:
        value.data.as_int = (int32_t)strtol(word + 1, NULL, 10);
        break;
    case TICKCHART_TYPE_FLOAT:
        value.data.as_float = float_at(word, 0);
        break;
    case TICKCHART_TYPE_STRING:
        value.data.as_string = word + 1;
        break;
    case TICKCHART_TYPE_ENTITY:
        value.data.as_entity = strtoull(word + 1, NULL, 10);
        break;
    case TICKCHART_TYPE_VEC2:
        value.data.as_vec2 = (tickchart_vec2){float_at(word, 0), float_at(word, 1)};
        break;
    default:
        value.data.as_vec3 = (tickchart_vec3){float_at(word, 0), float_at(word, 1), float_at(word, 2)};
    }
    return value;
}

static int is_float(double number, const char *word) {
    return word[0] == 'f' ? number == float_at(word, 0) : number != number || number == strtod(word + 1, NULL);
}

static int matches(tickchart_value value, char *const *words) {
    const tickchart_vec3 parts = value.data.as_vec3;
    switch (value.type) {
    case TICKCHART_TYPE_BOOL:
        return strcmp(words[0], value.data.as_bool ? "true" : "false") == 0;
    case TICKCHART_TYPE_INT:
        return value.data.as_int == strtol(words[0], NULL, 10);
    case TICKCHART_TYPE_FLOAT:
        return is_float(value.data.as_float, words[0]);
    case TICKCHART_TYPE_STRING:
        return strcmp(value.data.as_string, words[0] + 1) == 0;
    case TICKCHART_TYPE_ENTITY:
        return value.data.as_entity == strtoull(words[0], NULL, 10);
    default:
        return is_float(parts.x, words[0]) && is_float(parts.y, words[1]) &&
               (value.type == TICKCHART_TYPE_VEC2 || is_float(parts.z, words[2]));
    }
}

static void answer(void *context, tickchart_call *call) {
    (void)context;
    require(answers_taken[call->user_value] < answer_count, "the chart asks more than it should");
    const Line *line = &answers[answers_taken[call->user_value]++];
    for (int index = 1; index < line->count; index++) {
        if (strcmp(line->words[index], "-") != 0) {
            *(index == 1 ? &call->result : &call->arguments[index - 2]) = parse(line->words[index]);
        }
    }
}

static int is(const Line *line, const char *verb) {
    return strcmp(line->words[0], verb) == 0;
}

static void perform_for(tickchart_instance instance, const Line *line) {
    tickchart_value values[MOST_WORDS];
    uint32_t id;
    if (is(line, "seed")) {
        must(tickchart_set_seed(instance, strtoull(line->words[1], NULL, 10)));
    } else if (is(line, "set")) {
        values[0] = parse(line->words[2]);
        must(tickchart_find_var(chart, line->words[1], &id));
        must(tickchart_set_input(instance, id, values));
    } else if (is(line, "send")) {
        for (int index = 2; index < line->count; index++) {
            values[index - 2] = parse(line->words[index]);
        }
        must(tickchart_find_signal(chart, line->words[1], &id));
        must(tickchart_send(instance, id, values, (size_t)line->count - 2));
    } else if (is(line, "start")) {
        must(tickchart_start(instance));
    } else if (is(line, "stop")) {
        must(tickchart_stop(instance));
    } else if (is(line, "force")) {
        must(tickchart_find_state(chart, line->words[1], &id));
        must(tickchart_force(instance, id));
    } else if (is(line, "value")) {
        must(tickchart_find_var(chart, line->words[1], &id));
        must(tickchart_get_output(instance, id, values));
        require(matches(values[0], line->words + 2), "the value differs");
    }
}

static void load(const char *path, tickchart_backend backend) {
    tickchart_load_options options = {.size = sizeof options, .backend = backend};
    must(tickchart_load_file(path, &options, &chart));
    for (int slot = 0; slot < CROWD; slot++) {
        must(tickchart_create(chart, &crowd[slot]));
        must(tickchart_set_user_value(crowd[slot], (uint64_t)slot));
        // The trace is that of a chart's first instance, whose random numbers the others get in this way.
        char first[1 << 16];
        size_t size;
        must(tickchart_snapshot_instance(crowd[0], first, sizeof first, &size));
        must(tickchart_restore_instance(crowd[slot], first, size));
    }
}

static void perform(const Line *line, tickchart_backend backend) {
    if (is(line, "chart")) {
        load(line->words[1], backend);
    } else if (is(line, "bind")) {
        must(tickchart_bind(chart, line->words[1], answer, NULL));
    } else if (is(line, "answer")) {
        require(++answer_count < MOST_ANSWERS, "the step has too many answers");
    } else if (is(line, "tick")) {
        must(tickchart_tick_all(chart, float_at(line->words[1], 0)));
    } else if (is(line, "end")) {
        uint64_t checksum;
        must(tickchart_checksum(chart, &checksum));
        printf("%s:%d %016" PRIx64 "\n", script_path, line_number, checksum);
        answer_count = 0;
        memset(answers_taken, 0, sizeof answers_taken);
    } else {
        for (int slot = 0; slot < CROWD; slot++) {
            perform_for(crowd[slot], line);
        }
    }
}

int main(int argc, char **argv) {
    for (tickchart_backend backend = TICKCHART_BACKEND_LANES; backend <= TICKCHART_BACKEND_SCALAR; backend++) {
        for (int index = 1; index < argc; index++) {
            script_path = argv[index];
            line_number = 0;
            FILE *file = fopen(script_path, "r");
            require(file != NULL, "it cannot be opened");
            // Each line is read into the next answer's place, where it stays if it is one.
            while (read_line(file, &answers[answer_count])) {
                perform(&answers[answer_count], backend);
            }
            fclose(file);
            must(tickchart_unload(chart));
        }
    }
    return 0;
}
