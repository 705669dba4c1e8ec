#pragma once

#include "core/base/literals.h"

#include <optional>
#include <variant>

namespace tidewatch {

struct Error {
    enum class Kind {
        Input,       ///< an argument or a file that cannot be used
        NoConfig,    ///< there is no kubeconfig at all
        Config,      ///< there is one, and it cannot be used
        Credentials, ///< they could not be obtained, or the server answered 401
        Network,     ///< for a write: nothing was sent
        Forbidden,
        NotFound,
        Conflict,
        Invalid, ///< the server rejected the content: 400 or 422, which includes a failed JSON Patch test
        Expired,
        Throttled,
        Server,
        OutcomeUnknown, ///< a write was sent, and no answer says whether it was applied
        Refused,        ///< one of our own guards said no
        Cancelled,
    };

    Kind kind;
    QString doing;  ///< "listing pods in db"; may be empty
    QString detail; ///< the cause, in the server's words or ours; never a credential
    QString hint;   ///< the next step for the user; may be empty

    QString message() const { return doing.isEmpty() ? detail : doing + ": " + detail; }
};

/// A value, or the error that took its place.
template <typename T = std::monostate>
class [[nodiscard]] Result {
public:
    Result() = default;
    Result(T value)
        : m_state(std::move(value))
    {
    }
    Result(Error error)
        : m_state(std::move(error))
    {
    }

    explicit operator bool() const { return m_state.index() == 0; }
    const T& operator*() const { return std::get<0>(m_state); }
    T& operator*() { return std::get<0>(m_state); }
    const T* operator->() const { return &**this; }
    T* operator->() { return &**this; }
    const Error& error() const { return std::get<1>(m_state); }
    bool failedWith(Error::Kind kind) const { return !*this && error().kind == kind; }

private:
    std::variant<T, Error> m_state;
};

} // namespace tidewatch
