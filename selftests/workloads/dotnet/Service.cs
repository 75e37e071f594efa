// SPDX-License-Identifier: GPL-2.0-only
// An ASP.NET service on a Unix socket, which prices a basket and answers in JSON.
// Usage: Service SOCKET

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Logging;

record Line(string Name, int Count, decimal Price);

static class Service
{
    static async Task<List<Line>> PriceAsync(int size)
    {
        await Task.Yield();
        return Enumerable.Range(0, size)
            .Select(i => new Line($"item {i * 7919 % 101}", i % 7, i * 1.07m))
            .GroupBy(line => line.Name)
            .Select(same => new Line(same.Key, same.Sum(x => x.Count), same.Average(x => x.Price)))
            .OrderBy(line => line.Price).ToList();
    }

    static void Main(string[] arguments)
    {
        var builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.ConfigureKestrel(server => server.ListenUnixSocket(arguments[0]));
        var app = builder.Build();
        app.MapGet("/basket/{size}", (Func<int, Task<List<Line>>>)PriceAsync);
        app.Lifetime.ApplicationStarted.Register(() => Console.WriteLine("ready"));
        app.Run();
    }
}
