// What the App Store wants a reason for, in a module with no privacy manifest.
import Foundation

func uptime() -> Double { ProcessInfo.processInfo.systemUptime }  // error: SystemBootTime
func name() -> String? { UserDefaults.standard.string(forKey: "name") }  // error: UserDefaults
func read(_ file: Int32, into status: inout stat) { fstat(file, &status) }  // error: FileTimestamp
func space(_ values: URLResourceValues) { _ = values.volumeTotalCapacity }  // error: DiskSpace
