// Typed requests: their encoding, their registry, and their way to a worker and to an agent.
#include "kernel/remote/kernel_agent.h"
#include "support/support.h"
#include "worker/remote/device_service.h"
#include "worker/worker.h"

#include <QTest>
#include <rapidcheck.h>

using namespace tutti;
using namespace tutti::test;

namespace {

struct Mixed {
    std::vector<std::string> words;
    std::map<int, std::optional<double>> numbers;
    Bytes bytes;
    Json json;
    Path path;

    bool operator==(const Mixed&) const = default;
    TUTTI_FIELDS(words, numbers, bytes, json, path)
};

struct OpenSum {
    int start = 0;

    TUTTI_FIELDS(start)
};

struct AddToSum {
    using Reply = int;
    int amount = 0;

    TUTTI_FIELDS(amount)
};

class SumService {
public:
    explicit SumService(const OpenSum& request) : sum_(request.start) {}

    int answer(const AddToSum& request) {
        if (request.amount < 0) {
            throw Error::badInput("it is negative", {"sums.txt", 3, 7});
        }
        return sum_ += request.amount;
    }

private:
    int sum_;
};

template <typename Request>
ReplyTo<Request> ask(const Services& services, const Request& request) {
    return replyIn<Request>(services.accept(requestMessage(request))());
}

} // namespace

class ServicesTest : public QObject {
    Q_OBJECT

private slots:
    void valuesSurviveEncodingAndCutOnesAreRefused() {
        QVERIFY(rc::check([](const std::vector<std::string>& words, const std::string& text, int number) {
            const auto bytes = std::as_bytes(std::span(text));
            const Mixed value{words,
                              {{number, std::nullopt}, {number / 2 + 1, number / 3.0}},
                              {bytes.begin(), bytes.end()},
                              {{"b", number}, {"a", words.size()}},
                              text};
            const std::string encoded = encode(value);
            RC_ASSERT(decode<Mixed>(encoded) == value);
            const std::string cut = encoded.substr(0, *rc::gen::inRange<std::size_t>(0, encoded.size()));
            RC_ASSERT(lacking(errorOf([&] { decode<Mixed>(cut); }), "garbled").empty());
        }));
    }

    void aServiceKeepsItsStateUntilItIsOpenedAgain() {
        Services services;
        services.host<SumService, OpenSum, AddToSum>();
        CHECK_CONTAINS(errorOf([&] { ask(services, AddToSum{1}); }), "AddToSum came before the one that opens");
        ask(services, OpenSum{10});
        QCOMPARE(ask(services, AddToSum{1}), 11);
        QCOMPARE(ask(services, AddToSum{2}), 13);
        ask(services, OpenSum{0});
        QCOMPARE(ask(services, AddToSum{2}), 2);
    }

    void anErrorKeepsItsKindAndPlace() {
        Services services;
        services.host<SumService, OpenSum, AddToSum>();
        ask(services, OpenSum());
        try {
            ask(services, AddToSum{-1});
            QFAIL("It was not refused.");
        } catch (const Error& error) {
            QCOMPARE(error.diagnostic(), "sums.txt:3:7: error: it is negative");
            QCOMPARE(error.exitStatus(), 2);
        }
    }

    void aWorkerRefusesWhatItDoesNotKnowAndGoesOn() {
        Worker worker("/", {});
        CHECK_CONTAINS(errorOf([&] { worker.ask(AddToSum{1}); }), "AddToSum is unknown");
        CHECK_CONTAINS(errorOf([&] { worker.ask(ReportCheck()); }), "came before the one that opens");
        Message cut = requestMessage(AllocateBuffer{1, 8});
        cut.body.resize(3);
        CHECK_CONTAINS(errorOf([&] { throwIfError(worker.exchange(cut, patientLimit)); }), "garbled");
        QCOMPARE(findDevice(worker, "openmp:0", CompilerIs::Optional).id, "openmp:0");
    }

    void anAgentDoesLikewise() {
        const auto agent = connectInProcess("there", makeKernelAgent());
        CHECK_CONTAINS(errorOf([&] { agent->ask(0, AddToSum{1}, {}); }), "on there: the request");
        CHECK_CONTAINS(errorOf([&] { agent->ask(1, MeasureVariant(), {}); }), "on there: ");
        QCOMPARE(agent->ask(0, SurveyMachine{{"openmp"}}, {}).found.devices.size(), 1U);
    }
};

QTEST_GUILESS_MAIN(ServicesTest)
#include "services_test.moc"
