// A program that takes its user's locale, and then uses both libraries. It prints in the C locale what they gave it.
#include <iris/iris.h>
#include <tutti/online.h>

#include <charconv>
#include <clocale>
#include <cstdio>
#include <locale>
#include <string>

static void show(const char* label, double number) {
    char text[32];
    std::printf("%s %.*s\n", label, int(std::to_chars(text, text + sizeof text, number).ptr - text), text);
}

static void tune() {
    tutti_online* tuner = tutti_online_create("work");
    tutti_online_set(tuner, "least", "0.5");
    tutti_online_add_values(tuner, "RATE", "[0.25, 0.75, 1.5, 1234.5]");
    tutti_online_require(tuner, "RATE > least");
    tutti_online_option(tuner, "strategy", "exhaustive");
    tutti_online_option(tuner, "drift", "0.25");
    tutti_online_option(tuner, "default", "RATE=1234.5");
    tutti_online_option(tuner, "unit", "ms");
    tutti_online_add_function(tuner, "rate.c", "rate", nullptr, nullptr);
    int status = tutti_online_start(tuner);
    double rate = 0;
    while (status == TUTTI_OK && (status = tutti_online_fetch(tuner)) == TUTTI_OK) {
        tutti_function function = nullptr;
        tutti_online_get_function(tuner, "rate", &function);
        rate = reinterpret_cast<double (*)()>(function)();
        if (tutti_online_converged(tuner)) {
            break;
        }
        tutti_online_report(tuner, rate + 0.125);
    }
    std::printf("%s%s\n", tutti_online_error(tuner), tutti_online_configuration(tuner));
    show("compiled", rate);
    tutti_online_destroy(tuner);
}

static void runGraph() {
    iris_init(nullptr, nullptr, 1);
    float x = 0;
    iris_mem memory;
    iris_mem_create(sizeof x, &memory);
    void* inputs[] = {&x, memory};
    iris_graph graph;
    if (iris_graph_create_json("graph.json", inputs, &graph) == IRIS_SUCCESS) {
        iris_graph_submit(graph, iris_default, 1);
    }
    iris_finalize();
    show("computed", x);
}

int main(int count, char** words) {
    std::setlocale(LC_ALL, "");
    std::locale::global(std::locale(""));
    std::printf("locale %.1f\n", 1.5);
    count > 1 && std::string(words[1]) == "iris" ? runGraph() : tune();
}
