tickchart_var var_id(std::size_t index) const { return shared_ ? Shared::at(shared_->vars, index) : 0; }
tickchart_signal signal_id(std::size_t index) const { return shared_ ? Shared::at(shared_->signals, index) : 0; }
tickchart_state state_id(State state) const {
    return shared_ ? Shared::at(shared_->states, static_cast<std::size_t>(state)) : 0;
}

std::shared_ptr<const Shared> shared_;
