# Runs a job at once and another by schedule, and prints the order in which they ran: sidekiq.rb PORT

require 'sidekiq/cli'
require 'sidekiq/launcher'

Sidekiq.redis = { url: "redis://127.0.0.1:#{ARGV[0]}" }
Sidekiq.options.update(queues: ['default'], concurrency: 1, poll_interval_average: 0.05, timeout: 1)
FINISHED = Queue.new

class Report
  include Sidekiq::Worker

  def perform(name)
    FINISHED << name
  end
end

Report.perform_async('now')
Report.perform_in(0.2, 'later')
Sidekiq::Launcher.new(Sidekiq.options).run
names = [FINISHED.pop, FINISHED.pop]
Sidekiq.logger.level = Logger::FATAL
puts names.join(' ')
$stdout.flush
exit!(0)
