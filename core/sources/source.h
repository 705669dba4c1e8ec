#pragma once

#include "core/kube/write.h"
#include "core/mirror/snapshot.h"

#include <any>

namespace tidewatch {

class Masker;

/// One kind of fact that is asked for, not watched.
struct Source {
    const char* name;            ///< recordings store it
    const char* title = nullptr; ///< "The log"; without one, its failures are for the rule to tell, and make no note
    Duration period{};           ///< zero asks once for each version
    Duration deadline = 15s;
    qsizetype largest = qsizetype(4) << 20;
    const char* right = nullptr; ///< "get pods/log"
    /// What a recording may keep of a reply. With none, no reply to a GET is recorded.
    QByteArray (*redact)(const QByteArray& body, const Masker& masker) = nullptr;
    int mostSubjects = 0;          ///< of those that rules ask about; zero for any number
    bool acrossNamespaces = false; ///< its subjects are cluster-scoped, so one request serves every namespace
    bool backsWrites = false;      ///< a fix asks it again before each write
    bool guardsClaims = false; ///< it can prove that a leftover is still needed, so it is asked even if nobody looks
};

/// Where an answer is kept.
struct SourceKey {
    const Source* source;
    QString ns;
    QString subject;
    QString version; ///< the answer to another version is none to this

    QString name() const { return QLatin1StringView(source->name) + u'/' + subject; }
    /// Equal for the questions that one request answers.
    std::pair<QString, QString> id() const { return {source->acrossNamespaces ? QString() : ns, name()}; }
    friend bool operator==(const SourceKey&, const SourceKey&) = default;
};

/// How the asking went.
struct AnswerStatus {
    /// Stale: the latest try failed, and the value is that of an earlier one.
    Coverage::State state = Coverage::State::Missing;
    Time time;                  ///< of the value, on the server's clock
    std::optional<Error> error; ///< of the latest try
    bool seldom = false;        ///< as its question was, so it is too old for anything but a veto

    bool isPending() const { return state == Coverage::State::Missing && !error; }
    bool failedWith(Error::Kind kind) const { return error && error->kind == kind; }
};

template <typename T>
struct Answer : AnswerStatus {
    std::shared_ptr<const T> value;

    explicit operator bool() const { return value != nullptr; }
    const T& operator*() const { return *value; }
    const T* operator->() const { return value.get(); }
};

/// An answer of any type, as the snapshot holds it.
struct KeptAnswer {
    AnswerStatus status;
    std::any value;
    Time tried;
};
using KeptAnswerPtr = std::shared_ptr<const KeptAnswer>;
KeptAnswerPtr keptAnswer(const Snapshot& snapshot, const SourceKey& key);

/// Its answer enters the snapshot under its key, and the rules of that namespace run again.
struct Question {
    /// A GET; a write, which goes out as a dry run and never in read-only mode; or why nothing may be sent.
    using Request = std::variant<kube::Request, kube::Write, Error>;

    SourceKey key;
    ObjectRef about;
    Request request;
    std::function<Result<std::any>(const QByteArray& body)> decode;
    /// Optional. Puts the time of sending into a GET.
    std::function<void(kube::Request& request, Time now)> stamp;
    bool urgent = false;      ///< someone is waiting for this very answer
    bool seldom = false;      ///< nobody looks, so once an hour will do
    bool mayBeAbsent = false; ///< a 404 is an answer, and worth no note

    Duration period() const { return seldom ? 1h : key.source->period; }
    bool isDryRun() const { return std::holds_alternative<kube::Write>(request); }
    /// Keeps what matters of the reply. After a failure that may pass, the earlier value stands for a few periods.
    KeptAnswerPtr answerFrom(const Result<kube::Response>& reply, Time now, const KeptAnswerPtr& earlier = {}) const;
};

/// A key that knows the type of its answer.
template <typename T>
struct TypedKey {
    SourceKey key;

    Answer<T> in(const Snapshot& snapshot) const
    {
        const KeptAnswerPtr kept = keptAnswer(snapshot, key);
        const auto* value = kept ? std::any_cast<std::shared_ptr<const T>>(&kept->value) : nullptr;
        return {kept ? kept->status : AnswerStatus(), value ? *value : nullptr};
    }
    /// `decode` gives a Result<T> for a reply's body, and captures values only.
    template <typename Decode>
    Question question(const ObjectRef& about, Question::Request request, const Decode& decode) const
    {
        return {key, about, std::move(request),
                [decode = std::decay_t<Decode>(decode)](const QByteArray& body) -> Result<std::any> {
                    Result<T> value = decode(body);
                    return value ? Result<std::any>(std::any(std::make_shared<const T>(std::move(*value))))
                                 : Result<std::any>(value.error());
                }};
    }
};

/// Whether the server's no is itself the answer, so that asking again would not help.
bool isDefinite(const Error& error);
/// A GET that the API server passes on to what is behind an object: `rest` is "/log" or ":2379/proxy/some/path".
Question::Request relayed(const char* plural, const ObjectRef& object, const QString& rest,
                          const QList<std::pair<QString, QString>>& query = {});

} // namespace tidewatch
